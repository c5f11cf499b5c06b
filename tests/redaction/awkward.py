"""Texts built to make patterns backtrack or detectors fire at every step."""

UNITS = [
    *"1-.@A a+(\n\u200b漢１é",
    *("1 ", "1-", "1.", "12 ", "1234 ", "4111-", "+1 ", "+1", "(1)", "a.", "a@", "a@a.", "a-", "A1", "A1 ", "Aa "),
    *("aA1", "to Aa ", "at 1 1 "),
    *("DE12 ", "DE89", "1 Aa ", "1 Aa, ", "Aa 1, ", "Aa, ", "1 Main St ", "Apt 1 ", "de "),
    *("Aa de la ", "address: ", "市区1"),
    *("corner of A ", "lives at ", "password ", "password=", "password is ", "key=", "key='", "pin 1", "phone 123 "),
    *("a://", "a://a:", "a://a:a@", "sk-", "eyJaaaaaaaa", "eyJaaaaaaaaa.", "$2a$", "::", "a:", "[A_1234]", "[A"),
    *("%40", " at a dot "),
    *("-----BEGIN " + "PRIVATE KEY-----", "415-555-2671 ", "+44 20 7946 0958 ", "a@b.co "),
    *("password Abc123! ", "password, a1b2c3, ", "key a1a1a1a1a1a1a1a1a1a1a1 ", "on 2025550143 ", "moved to 1 Aa "),
    *("Flat 1, Aa, ", "a login -p ", "htpasswd -b ", "password=a b ", "pin 123 456, ", "a_live_", "1 Aa, Aa "),
    *("pass,pin\n", "phone,card\n123,456\n", "Aa1!bcde ", "door code 1234 ", 'auth("a", '),
    *("mysql ", "login ", "\\n", "\""),
]  # fmt: skip


def awkward_texts(length):
    """Each unit repeated, alone and after words that open every gate."""
    for unit in UNITS:
        for opening in ("", "My address, phone and password: 123456 "):
            yield (opening + unit * length)[:length]
