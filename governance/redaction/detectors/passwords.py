"""Secrets known by what introduces them: an assignment, a header, a command's option or a sentence."""

import re
from collections.abc import Iterator

from governance.redaction.detectors.keys import REFERENCE
from governance.redaction.detectors.vocabulary import listed
from governance.redaction.folding import lower
from governance.redaction.placeholders import MASK, Span

# Read on lower-cased text. Anything may be a password, whereas a token has to look like one.
LABEL = re.compile(
    r"""(?=[abcdfghjklmnopstuvwпパ暗密비])(?:
      (?P<phrase>pass[ ]?phrase|(?:seed|recovery|secret)[ _]phrase|mnemonic)
    | (?P<password>pass[ ]?word|passwd|passcode|(?<![a-z])(?:pwd|pw)|(?<=[_.-])pass|passwort|kennwort|mot[ ]de[ ]passe
        |contraseña|contrasena|senha|wachtwoord|lösenord|passord|adgangskode|salasana|hasło|heslo|jelszó|пароль
        |パスワード|密码|密碼|비밀번호)
    | (?P<pin>(?<![a-z])(?:pin|otp|puk)(?:[ _-]?(?:code|number))?|geheimzahl|暗証番号
        |(?:door|gate|alarm|access|verification|recovery|backup|unlock|lock|safe|one-time|2fa|mfa|login)[ _]code)
    | (?P<token>secret|token|key|credentials?|(?<![a-z])(?:pass|auth|sig|creds|clave|login)|bearer|signature
        |cookie|session_?id|密钥)
    )(?![a-zà-ÿ])""",
    re.VERBOSE,
)
# A search for these is ten times cheaper than one for LABEL.
HINTS = (
    *("pass", "pw", "phrase", "mnemonic", "pin", "otp", "puk", "code", "secret", "token", "key", "cred", "auth"),
    *("sig", "login", "bearer", "cookie", "session", "wort", "woord", "contrase", "senha", "kode", "salasana"),
    *("heslo", "clave", "geheim"),
)
ASSIGNS = re.compile(
    r"(?:[_-]?(?:\d|value|prod|dev|base))?\\?[\"'`\]*]{0,2}[ \t]{0,20}(?::=|=>|[:=](?![:=])|>)\**\s{0,20}"
)
SAYS = re.compile(
    r"""(?:'s|(?:[ ](?:for|to|on|of|at|für|pour|para|de|del|du|do|da|voor|от)(?:[ ][^\s,;:]{1,40}){1,5}?)?
    (?:[ ](?:is|was|will[ ]be|should[ ]be|remains|ist|lautet|est|es|è|é|är|er|to|-|->|—)(?=[\s:])|[ ]?[:=])
    (?:[ ](?:now|still|just|currently|set[ ]to|(?:changed|reset)[ ]to))?)[:,]?\s{1,4}
    |[ ](?:has|have)[ ]been[ ](?:re)?(?:set|changed)[ ]to[ ]|\?\s(?:[\w]{1,12}:[ ])?(?:it's|it[ ]is)[ ]|[はが是为는은][ :]?""",
    re.VERBOSE,
)
FOLLOWS = re.compile(r"[ ]{1,4}")
QUOTED = re.compile(r"""\\?(["'`«「])((?:\\[^"'\n]|\\["'](?![\s,}]|$)|(?!\1)[^\n\\»」]){1,500})\\?(?:\1|[»」])""")
BARE = re.compile(rf"(?:(?!</|&\w+=|;[\w ]+=|\\n|[\"'],|,\w+=)[^\s\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af{MASK}])+")
WORDS = re.compile(r"[A-Za-z]{2,12}(?: [a-z]{2,12}){2,23}")
CLAUSE_END = re.compile(r"[.,;!)\"']*(?:[ \t]*(?:\n|$)|(?<=[.,;!])\s| (?:and|but|so|if|for|btw|und|et|y) )")
CODE = re.compile(
    r"""[A-Za-z_][\w.]*[(\[](?:[\"')\]]|[A-Za-z_.]*(?:[)\],=(]|$)).* | [A-Za-z_]+(?:\??\.[A-Za-z_]+)+[!;]? | [A-Z]+(?:_[A-Z]+)+
    | [~.]{0,2}/[\w.-]+/[\w./-]* | \w+://.* | [{\[(|>]+ | --?[a-z-]+ | [A-Za-z]+<.*
    | (?i:[a-z_]*(?:password|passwd|pwd|secret|token|key|hash)[a-z_]*)""",
    re.VERBOSE,
)
NOT_SECRET = re.compile(
    r"v?\d+(?:\.\d+)+|\d{4}-\d\d-\d\d.*|\d+(?:st|nd|rd|th|[smhd]|\+|%|-[a-z-]+)|(?i:(?:sha|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|ed|md|oauth)-?\d+\w{0,3})"
)
NOT_SECRET_KEY = re.compile(
    r"(?:public|pub|primary|foreign|cache|sort|partition|idempotency|object|row|issue|project|page|next|s3|routing)[ _-]?$"
)
# What is said about a password, or typed in code, without being one.
ORDINARY = listed("""
    a an the not no too very so also only always never often still just that this it in on at of for to with from by
    as my your his her our their its one what where when how why being about over under same different wrong right
    correct incorrect invalid valid weak strong long short empty blank null none nil true false undefined str string
    int bool bytes text varchar any optional mandatory necessary secure insecure safe secret private public unknown
    good bad fine ok okay new old due case easy hard simple complex important sent set reset kept known shown hidden
    lost gone stolen written given forgotten taken done broken unique sensitive temporary random available missing
    there here up out now something anything whatever like more less longer shorter yes await self be use get make
    log sign access unlock open all each every must should please see ask enter type click if and or but we you i
    nicht falsch zu im abgelaufen trop dans incorrecta muy en un une la le el der die das""")
INFLECTED = re.compile(r"[a-z]{2,}(?:ed|ing|ly|able|ible)")

# Each has the secret as its one group, and a hint that makes the search worth its while.
FIXED_FORMS = [
    ("authorization", re.compile(r"(?i)authorization[\"']?[:=] ?[\"']?(?:basic|bearer|token|apikey) ([\w+/=.~-]{8,})")),
    ("curl", re.compile(r"\s(?:-u|--user)[ =]?[\"']?[\w.@-]{1,64}:([^\s\"']{3,200})")),
    ("mysql", re.compile(r"mysql\w{0,5} [^\n]{0,120}?(?<= )-p[\"']?([^\s\"']{3,200})")),
    (" -p ", re.compile(r"(?:sshpass|docker login)[^\n]{0,80}? -p [\"']?([^\s\"']{3,200})")),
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


def find(text: str) -> Iterator[Span]:
    lowered = lower(text)
    for hint, form in FIXED_FORMS:
        for match in form.finditer(text) if hint in lowered else ():
            if not REFERENCE.fullmatch(match[1]) and not CODE.fullmatch(match[1]) and MASK not in match[1]:
                yield Span(*match.span(1), "secret")
    if lowered.isascii() and not any(hint in lowered for hint in HINTS):
        return
    read = 0
    for label in LABEL.finditer(lowered):
        if label.start() < read or NOT_SECRET_KEY.search(lowered, max(0, label.start() - 13), label.start()):
            continue
        for link in (ASSIGNS, SAYS, FOLLOWS):
            joined = link.match(lowered, label.end())
            if joined and (span := _value(text, joined.end(), label, link)):
                read = span.end
                yield span
                break


def _value(text: str, start: int, label: re.Match[str], link: re.Pattern[str]) -> Span | None:
    if quoted := QUOTED.match(text, start):
        start, end = quoted.span(2)
    elif label["phrase"] and link is not FOLLOWS and (phrase := _phrase(text, start)):
        return phrase
    elif bare := BARE.match(text, start, start + 2000):
        start += len(bare[0]) - len(bare[0].lstrip("\"'`"))
        end = start + len(text[start : bare.end()].rstrip(".,;:)}\"'`?"))
    else:
        return None
    value = text[start:end]
    if len(value) < 3 or MASK in value or REFERENCE.fullmatch(text[start : end if quoted else bare.end()]):
        return None
    if REFERENCE.fullmatch(value) or re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value):
        return None
    if label["pin"]:
        digits = re.match(
            r"\d{3,4}[ -]\d{3,4}(?!\d)|(?=[A-Z-]*\d)[A-Z\d-]{4,24}[#*]?(?![\w.-]\w)", text[start : start + 32]
        )
        return Span(start, start + digits.end(), "secret") if digits else None
    if label["token"]:
        is_secret = _is_token(value, label, link, bool(quoted))
    elif quoted and link is not FOLLOWS:
        is_secret = True
    else:
        is_secret = _is_password(text, start, end, label, link)
    return Span(start, end, "secret") if is_secret else None


def _phrase(text: str, start: int) -> Span | None:
    phrase = WORDS.match(text, start)
    if not phrase:
        return None
    first, second = phrase[0].lower().split()[:2]
    is_remark = second in ORDINARY or (first in ORDINARY and first != "correct")
    return None if is_remark and phrase[0].count(" ") < 11 else Span(*phrase.span(), "secret")


def _is_token(value: str, label: re.Match[str], link: re.Pattern[str], is_quoted: bool) -> bool:
    if " " in value or CODE.fullmatch(value) or NOT_SECRET.fullmatch(value):
        return False
    before = label.string[max(0, label.start() - 12) : label.start()]
    is_named = label[0] in ("secret", "token", "pass", "bearer") or re.search(
        r"(?:api|access|secret|private|license|licence|signing|encryption|master|account|auth|app|wifi)[ _-]?$", before
    )
    has_digit = any(map(str.isdigit, value))
    is_mixed = has_digit and any(map(str.isalpha, value))
    if is_named and link is not FOLLOWS:
        is_setting = link is ASSIGNS and (is_quoted or before.endswith("_")) and value.lower() not in ORDINARY
        is_jumbled = len(re.findall(r"[a-z][A-Z]", value)) > len(value) / 6
        return (is_mixed and len(value) >= 6) or (len(value) >= 10 and (is_setting or has_digit or is_jumbled))
    has_long_run = re.search(r"(?=[A-Za-z]{0,20}\d)[A-Za-z0-9]{12}", value)
    return is_mixed and len(value) >= (12 if is_named else 16) and bool(has_long_run or (is_named and len(value) > 20))


def _is_password(text: str, start: int, end: int, label: re.Match[str], link: re.Pattern[str]) -> bool:
    value = text[start:end]
    if CODE.fullmatch(value) or NOT_SECRET.fullmatch(value) or value.lower() in ORDINARY:
        return False
    if re.search(r"[\d!@#$%^&*+~]", value.rstrip("!").strip("*")):
        return len(value) >= 4
    if link is FOLLOWS:
        return label.string.endswith("--", 0, label.start())
    joint = label.string[label.end() : start]
    if link is ASSIGNS and "=" in joint:  # with spaces, in code, it is a variable
        return " " not in joint or bool(re.match(r"[ \t]*(?:\n|$)", text[end : end + 9]) and "_" not in value)
    is_own = re.search(r"\b(?:my|our|his|her) (?:\w+ )?$", label.string[max(0, label.start() - 20) : label.start()])
    is_unusual = re.search(r"[a-z][A-Z]|-.+-", value)
    ends_clause = CLAUSE_END.match(text, end) or text.startswith(("</", '"', "'"), end) or value.endswith("!")
    if INFLECTED.fullmatch(value.rstrip("!")) or value.rstrip("!") in ORDINARY:
        return False
    return bool(ends_clause or is_unusual or (is_own and joint.endswith(" is ")))
