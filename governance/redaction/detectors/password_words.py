"""How secrets are introduced, and what is written in their place without being one."""

import re

from governance.redaction.detectors.vocabulary import listed
from governance.redaction.placeholders import MASK

PASSWORD = r"""pas{1,3}[ ]?w(?:or|ro|o|r)?d|passcode|(?<![a-z])(?:pwd|pw|p/w|pword|mdp)|
    (?<=[_.-])pass|(?:store|key|smtp|ftp|db|mail|admin|user|root|ssh|wifi)pass
    |passwort|kennwort
    |mot[ ]de[ ]passe|contraseña|contrasena|senha|wachtwoord|lösenord|passord|adgangskode|salasana|hasło|heslo|jelszó
    |şifre(?:m|si)?|kata[ ]sandi|mật[ ]khẩu|пароль|パスワード|密码|密碼|비밀번호"""
# Read on lower-cased text. Anything may be a password, whereas a token has to look like one.
LABEL = re.compile(
    rf"""(?=[2abcdfghjklmnoprstuvwşпパ暗密비])(?:
      (?P<phrase>pass[ ]?phrase|(?:seed|recovery|secret|wallet|backup)[ _](?:phrase|words)|mnemonic)
    | (?P<password>{PASSWORD}|(?:security|secret)[ _](?:answer|word|question(?=[ ]is))|
        (?<=\n[ ][ ])pass(?=:))
    | (?P<pin>(?<![a-z])(?:pin|otp|puk)(?:[ _-]?(?:code|number))?|geheimzahl|暗証番号
        |(?:alarm|unlock|keypad|lockbox|combination)(?=(?:[ ]is|:)[ ]\d)
        |(?:door|gate|alarm|access|verification|recovery|backup|unlock|lock|safe|one-time|2fa|mfa|login
            |garage|entry|keypad|lockbox|sms|authentication|activation)[ _]codes?)
    | (?P<token>secret|token|key|credentials?|(?<![a-z])(?:pass|auth|sig|creds|clave)|bearer|signature|salt
        |cookie|sess(?:ion)?id(?==)|密钥)
    )(?![a-zà-ÿ])""",
    re.VERBOSE,
)
# A search for these is ten times cheaper than one for LABEL.
HINTS = (
    *("pas", "pw", "phrase", "mnemonic", "pin", "otp", "puk", "code", "secret", "token", "key", "cred", "auth"),
    *("sig", "bearer", "cookie", "sess", "wort", "woord", "contrase", "senha", "kode", "salasana"),
    *("heslo", "clave", "geheim", "mdp", "combo", "combination", "answer", "salt", "sandi"),
    *("p/w", "words", "security", "alarm", "lock"),
)
ASSIGNS = re.compile(
    r"(?:[_-]?(?:\d|value|prod|dev|base)| \([\w ]{1,20}\))?\\?[\"'`\]*]{0,2}"
    r"(?:[,\s]{1,20}\"?value\"?)?"  # a name and its value, as in Kubernetes and XML
    r"[ \t]{0,20}(?::=|=>|[:=](?![:=])|>)\**"
    r"(?:[ \t]{0,20}\n\s{0,20}(?=\S*\d\S*[ \t]*(?:\n|$))|[ \t]{0,20})"
)
SAYS = re.compile(
    r"""\)?(?:'s|(?:[ ](?:for|to|on|of|at|della|di|van|für|pour|para|de|del|du|do|da|voor|от)
        (?:[ ][^\s,;:]{1,40}){1,5}?)?
    (?:[ ](?:is|was|(?:will|should|used[ ]to)[ ]be|remains
        |ist|lautet|c'est|est|es|è|é|är|er|to|-|->|→|—)(?=[\s:])|(?:[ ]here)?[ ]?[:=])
    (?:[ ](?:now|still|just|always|currently|literally|simply|
        set[ ]to|(?:changed|reset|updated|rotated)[ ]to))?)[:,]?\s{1,4}
    |(?:[ ](?:has|have|got))?(?:[ ]been)?[ ](?:re)?(?:set|changed|updated|rotated)[ ]to[ ]
    |[?,.]\s(?:\w{1,12}:[ ])?(?:it's|it[ ]is)[ ](?:now[ ])?
    |[はが是为는은][ :]?""",
    re.VERBOSE,
)
CHANGES = re.compile("chang|set|updat|switch")
FOLLOWS = re.compile(r"[ ]{1,4}")
DIGRESSES = re.compile(r"(?:,|[ ](?:i|we|you|he|she|they|that|which))(?:[ ][^\s.]{1,20}){1,6}?[ ](?:is|was):?[ ]")
QUOTED = re.compile(r"""\\?(["'`«「])((?:\\[^"'\n]|\\["'](?![\s,}]|$)|(?!\1)[^\n\\»」]){1,500})\\?(?:\1|[»」])""")
BARE = re.compile(
    rf"(?:(?!</|[\"']>|\)\]|&\w+=|;[\w ]+=|\\n|[\"'],|,\w+=)[^\s\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af{MASK}])+"
)
SPOKEN = re.compile(rf"[^\s{MASK}]+")
WORDS = re.compile(r"[A-Za-z]{2,12}(?: [a-z]{2,12}){2,23}")
CLAUSE_END = re.compile(r"[.,;!)\"']*(?:[ \t]*(?:\n|$)|(?<=[.,;!])\s| (?:and|but|so|if|for|btw|now|i|und|et|y)\b)")
CODE = re.compile(
    r"""[A-Za-z_][\w.]*[(\[](?:[\"')\]]|[A-Za-z_.]*(?:[)\],=(]|$)).*
    | [A-Za-z_]+(?:\??\.[A-Za-z_]+)+[!;]?
    | [A-Za-z_]\w*[._][\w.]+[(\[].* | [rbf][\"'].* | \(?\[.* | (?:self|this|settings|config|env|args)\.[\w.]+
    | [A-Z]+(?:_[A-Z]+)+ | [a-z_]+\[[\d:-]+\]?.* | .*\]\(http.*
    | [~.]{0,2}/[\w.-]+/[\w./-]* | \w+://.* | [{\[(|>]+ | --?[a-z-]+ | !vault | [A-Za-z]+<.*
    | (?:[A-Za-z_]*_|new|old|raw|user|db|api|my)?(?i:password|passwd|pwd|secret|token|key|hash)(?:s|_[A-Za-z_]*)?
    | [A-Za-z]*(?:Password|Passwd|Pwd|Secret|Token|Key|Hash)[A-Za-z]* | [a-z]*(?:password|token|hash)[A-Z][A-Za-z]*""",
    re.VERBOSE,
)
NOT_SECRET = re.compile(
    r"v?\d+(?:\.\d+)+|\d{4}-\d\d-\d\d.*|\d+(?:st|nd|rd|th|[smhd]|\+|%|-[a-z-]+)"
    r"|(?i:(?:sha|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|ed|md|oauth)-?\d+\w{0,3}(?:-[a-z]{3})?)"
)
NOT_SECRET_KEY = re.compile(
    r"(?:public|pub|primary|foreign|cache|sort|partition|idempotency|object|row|issue|project|page|next|s3)"
    r"[ _-]?\Z"
)
# What is said about a password, or typed in code, without being one.
ORDINARY = listed("""
    a an the not no too very so also only always never often still just that this it in on at of for to with
    from by as my your his her our their its one what where when how why being about over under same different
    wrong right correct incorrect invalid valid weak strong long short empty blank null none nil true false
    undefined str string int bool bytes text varchar any optional mandatory necessary secure insecure safe
    secret private public unknown good bad fine ok okay new old due case easy hard simple complex important sent
    set reset kept known shown hidden case-sensitive case-insensitive chosen lost gone stolen written given
    forgotten taken done broken unique sensitive temporary random available missing there here up out now
    something anything whatever like more less longer shorter yes await self be use get make log sign access
    unlock open all each every must should please see ask enter type click if and or but we you i nicht falsch
    zu im abgelaufen trop dans incorrecta muy en un une la le el der die das weaker stronger better worse
    obligatoire requis invalide expiré inválida inválido incorreta obrigatória obligatoria errata scaduta
    ungültig leider erforderlich onjuist verlopen policy manager field prompt box form page rule rules hash
    length strength change check file store list input vault login auth recovery expiry history helper grant
    flow below above again first instead anymore though either pretty quite rather kinda super way much almost
    already both neither less essential crucial vital enough""")
OWNED = re.compile(r"(?:\b(?:my|our|his|her)|'s) (?:\w+ )?$|\b(?:root|admin|wi-?fi|db|database|master|new) $")
PIN = re.compile(
    r"\d{3,5}[ -]\d{3,5}(?:,?\s\d{3,5}[ -]\d{3,5}){0,15}(?![\d-])"
    r"|(?:(?:,?\s)?(?=[A-Za-z-]{0,12}\d)[A-Za-z\d]{4,6}-[A-Za-z\d]{4,6}(?![\w-])){2,20}"  # recovery codes
    r"|(?=[A-Z-]{0,20}\d)[A-Z\d-]{4,24}[#*]?(?![\w.-]\w)"
)
# Values with spaces or dashes: an app password, a TOTP seed, a product key, a field of a connection string.
GROUPED = re.compile(
    r"[a-z]{4}(?: [a-z]{4}){3}(?! ?\w)|[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,7}\b|[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,7}\b"
    r"|(?<==)[^\s;=\"'{$]{1,40}(?: [^\s;=]{1,40}){1,5}(?=;\w[\w ]{0,30}=)"
)
KIND_OF_KEY = re.compile(
    r"(?:api|access|secret|private|license|licence|signing|encryption|master|account|auth|app|wifi|product|recovery)"
    r"[ _-]?$"
)
INFLECTED = re.compile(r"[a-z]{2,}(?:ed|ing|ly|able|ible|tion|ments?|ity)")
DESCRIBES = re.compile(r"[a-z]+(?:ed|ing|[aeu]lly|[et]ly|[ai]ble|less|ous|ive|ic|al|[ae]nt)")
SETTING = re.compile(r"_(?:PASSWORD|PASS|SECRET|SALT|(?:API|SECRET)_KEY)(?:=|: )\Z")  # as in a .env file
ANY_PASSWORD = re.compile(r"\b(?:an?|any|each|every) (?:\w+ )?$")
USED = re.compile(r"(?:\b(?:(?:use|with|using)(?: the)?|wi-?fi|(?:login|user|username) \S+(?: and)?) |\()$")
# "Pass" after a user's name is a password, and so is "key" after a network's.
AFTER_ACCOUNT = re.compile(r"(?:\b(?:user|username|login|account)\b.+\bpass|\b(?:ssid|wi-?fi)\b.+\bkey)\Z", re.DOTALL)

# Each has the secret as its one group, and a hint that makes the search worth its while.
FIXED_FORMS = [
    ("authorization", re.compile(r"(?i)authorization[\"']?[:=] ?[\"']?(?:basic|bearer|token|apikey) ([\w+/=.~-]{8,})")),
    ("curl", re.compile(r"\s(?:-u|--user)[ =]?[\"']?[\w.@-]{1,64}:([^\s\"']{3,200})")),
    ("mysql", re.compile(r"mysql\w{0,5} [^\n]{0,120}?(?<= )-p[\"']?([^\s\"']{3,200})")),
    (
        " -p ",
        re.compile(
            r"(?:sshpass|\w login|mongo\w{0,7}|sqlcmd|ipmitool) (?:[^\n]{0,80}? )?-[pP] [\"']?([^\s\"']{3,200})"
        ),
    ),
    ("pass:", re.compile(r"-pass\w{0,3} pass:([^\s\"']{3,200})")),  # OpenSSL
    ("smb", re.compile(r" -U ?[\w\\/.-]{1,64}%([^\s\"']{3,200})")),
    ("community", re.compile(r"snmp\S{0,10} community ([^\s\"']{3,200})")),
    (
        "(",  # the argument after a user's name
        re.compile(
            r"""(?:[Aa]uth|[Cc]redentials?|[Ll]ogin|getConnection|authenticate)[ =]{0,3}[(\[](?:[^()\n,]{1,100},\ ?)?
            ["'][^"'\n]{1,64}["'],\ ?["']([^"'\n]{3,200})["'][)\]]""",
            re.VERBOSE,
        ),
    ),
    (":", re.compile(r"(?i)\b(?:auth|login|creds|credentials)(?: is| are|:) [\w.-]{2,64}:(\w[^\s\"'/]{3,64}\w)(?!\S)")),
    ("passphrase=", re.compile(r"(?m)^\w{0,20}passphrase=([^\s\"'].{2,200})")),
    ("ssh-keygen", re.compile(r"ssh-keygen [^\n]{0,120}?-[NP] [\"']([^\n\"']{3,200})")),
    ("ldap", re.compile(r"ldap[a-z]{3,6} [^\n]{0,160}?-w [\"']?([^\s\"']{3,200})")),
    ("passwd", re.compile(r"htpasswd -\w{0,4}b\w{0,4} \S{1,100} \S{1,64} [\"']?([^\s\"']{3,200})")),
    ("passwd", re.compile(r":([^\s\"':]{3,64})[\"']? ?\| ?(?:sudo )?chpasswd")),
    ("@", re.compile(r"(?:sqlplus|sqlcl|expdp|impdp|rman target|connect) (?:-\w )?\w{1,60}/([^\s@]{3,64})@")),
    ("@tcp(", re.compile(r"\w:([^\s:]{1,64})@tcp\(")),  # Go's MySQL driver
    (":5432:", re.compile(r":5432:[\w*-]{1,64}:[\w-]{1,64}:(\S{3,200})")),  # .pgpass
    ("://", re.compile(r"://(?=\w*\d)(\w{20,200})@")),  # a token in place of a user's name
    ("is your", re.compile(r"\b(\d{4,8}) is your (?:\w{1,20} ){0,3}(?:code|OTP|PIN|passcode)")),
    ("redis-cli", re.compile(r"redis-cli[^\n]{0,80}? -a [\"']?([^\s\"']{3,200})")),
    ("identified by", re.compile(r"(?i)identified by [\"']([^\n\"']{1,200})")),
    (
        "password",
        re.compile(
            r"(?<!\S)[\"']?((?=\S{0,40}\d)[^\s\"']{6,64})[\"']? (?:is|as) (?:my|the|our|your) (?:\w+ )?password"
        ),
    ),
    (
        "/",
        re.compile(
            r"(?i)(?:login|log in|credentials|creds)[\w ]{0,30}?:? [\w.@-]{2,64} ?/ ?((?=\S{0,40}\d)\S{5,64}[^\s.,])"
        ),
    ),
]
