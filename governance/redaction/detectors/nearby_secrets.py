"""Secrets in text of no fixed form. The more a word looks like one, the less has to be said around it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from governance.redaction.detectors.keys import PUBLIC_BEFORE, PUBLIC_TOKEN, REFERENCE, is_random
from governance.redaction.detectors.password_words import CLAUSE_END, CODE, NOT_SECRET, NOT_SECRET_KEY, PASSWORD
from governance.redaction.detectors.street_words import NUMBERED_THINGS
from governance.redaction.folding import lower
from governance.redaction.placeholders import MASK, Span

# Read on lower-cased text.
TOPIC = re.compile(
    rf"""(?P<password>{PASSWORD}|pass[ ]?phrase|securestring|requirepass|\b(?:creds|psk|clave|i[ ]typed)\b
        |creden[tcz]ial|zugangsdaten|identifiants|wi-?fi[ ](?:code|key)|code[ ](?:du[ ])?wi-?fi
        |(?:set|changed)[ ]it(?=[ ]to[ ])|(?:protected|crypt(?:ed)?|lock(?:ed|s)?|(?:pdf|zip|file|archive)[ ]opens)\b
        (?=[a-z,. ]{{0,20}}[ ](?:with|use)[ ]))
    | (?P<login>\b(?:log(?:ged|s)?[ -]?(?:in|on|into)s?|sign(?:ed|s)?[ -]?in|wi-?fi|wlan|ssid|network|hotspot|router
        |user(?:name)?|admin|root|account(?![ ][a-z]+[ ]is)|auth|ssh|vpn|rdp|s?ftp|unlocks?|unzip|locked[ ]out)\b)
    | (?P<token>(?:key|token|secret|salt)s?(?![a-z]))""",
    re.VERBOSE,
)
REACH_AFTER, REACH_BEFORE = 100, 45
# With a digit or symbol in it.
WORD = re.compile(
    rf"""(?<![^\s"'`(|:=,])(?=[A-Za-z_.-]{{0,40}}+[\d!@#$%^&*+])
    [^\s"'`()|:=,;<>\[\]{{}}{MASK}]{{6,200}}+(?![(=\[{MASK}]|:\S)""",
    re.VERBOSE,
)
SENTENCE_END = re.compile(r"[a-z\d][.!] [A-Z]")
REFERS_BACK = re.compile(r"(?:\bone is|\bit's|\bit is|\bit to|\?\n\w{1,12}:)(?: now)?:? $", re.IGNORECASE)

# What stands directly before the value.
LEADS_TO_VALUE = re.compile(
    r"""(?:^|[\n,:/|>→?-]|(?:key|token|secret|psk|pass)\w*[ ]?=|[(\[](?=["'])|[ ]-p
    |\b(?:is|are|was|be|been|with|it's|its|c'est|use|using|try|tried|typed?|enter(?:ed)?|now|still|it[ ]to
    |always|echo|or|either|auf|ist|es|est|è|é|\w*pass\w*(?:[ ]as|[ ]to)?|\w*string|şifre\w*|mdp|secret))
    [ ]{0,3}["'`]?$""",
    re.VERBOSE,
)
FOLLOWS_USER = re.compile(
    r"""(?:\w[ ]?/[ ]?|\w:|\bas[ ]\S+[ ](?:with|using|and)[ ]|\b(?:key|p|wi-?fi):?[ ]|["'],[ ]?["']|[ ]-p[ ])$""",
    re.VERBOSE,
)
NAMES_SOMETHING_ELSE = re.compile(
    r"""(?:user(?:name)?|login|name|id|host|server|ssid|network|db|database|account|env|version|code|commit|branch
        |ticket|manager|algorithm|hash\w*|request|trace|file|fingerprint|revision|coupon|promo|voucher|handle|tag)
        ["']?(?:[ ]is)?[ :="']*\Z""",
    re.VERBOSE,
)
LEADS_TO_NAME = re.compile(
    r"\b(?:for|on|in|at|of|from|by|via|the|a|an|my|our|to|into|since"
    r"|(?:checked|hash\w*|fails|built) (?:with|using)) \Z"
)

PASSWORD_SHAPE = re.compile(r"(?=.*[a-z])(?=.*(?:\d|[!@#$%^&*+].))(?!.*\.[a-z]{2,4}$)[\w!@#$%^&*+?~.-]{6,40}")
# Capitals, small letters, a digit and a symbol, as sites demand. One digit and a last "!" is only excitement.
STRONG_SHAPE = re.compile(
    r"(?=.*[A-Z])(?=(?:.*[a-z]){2})(?=.*\d)(?![A-Za-z]+\d?!+$)(?=.*[!@#$%^&*])[A-Za-z\d][\w!@#$%^&*?-]{7,}"
)
# A sum, an escape, a version, a host, a cell or a Java class.
NOTATION = re.compile(r".*(?:%[\dA-F]{2}.*|@v?\d|\w{3}@[a-z][a-z\d-]+|@[\da-f]{6,}|\$\d|\d![A-Z]\d+|[*^]\d+|\d%)!*")
# Digits for letters, or a word and a number.
HOMEMADE_SHAPE = re.compile(r"(?=(?:.*[a-z]){3})(?:[A-Za-z]+[01345]+[a-z].*|[A-Z][a-z]{2,}[._-]?\d{2,4}!?)")
DIGITS_FOR_LETTERS = re.compile(r"(?=.{8})(?!Web3|Mp3|Sqlite3)[A-Z][a-z]*[0134][a-z]+(?:[A-Z]?[a-z]|\d)*!?")
# Products, quantities, hashes, and names in code or in a cluster.
ORDINARY_SHAPE = re.compile(
    r"""(?i:1password|argon2\w*|log4\w+|(?:office|windows|win|iphone|ios|python|ubuntu|wpa|tls|fido|saml|u?int|route
        |base|float|chrome|safari|firefox|android|pixel|node|java|oauth)v?[\d.]+[a-z]?!?)
    | password[12]\*? | \w*Password[A-Z]\w+ | \w+\$+ | \d+[a-z]{1,7} | [0-9a-f]{7,} | [a-z\d]+(?:[_.-][a-z\d]+)+
    | [@#&*$].* | (?:[A-Z]++[a-z]{2,}+\d*+){3,} | (?:Error|Err|Code|Status|Floor|Room)\d+""",
    re.VERBOSE,
)
TOKEN_SHAPE = re.compile(r"(?=.*\d.*\d)(?=.*[A-Za-z])[\w+/-]{0,12}[A-Za-z\d]{20}[\w+/.-]*")


def find(text: str, lowered: str) -> Iterator[Span]:
    words = list(WORD.finditer(text))
    topics = [
        topic
        for topic in (TOPIC.finditer(lowered) if words else ())
        if not NOT_SECRET_KEY.search(lowered, max(0, topic.start() - 15), topic.start())
    ]
    starts = [topic.start() for topic in topics]
    for word in words:
        start, value = word.start(), word[0].rstrip(".?").removesuffix("**")
        if not (PASSWORD_SHAPE.fullmatch(value) or TOKEN_SHAPE.fullmatch(value)):
            continue
        index = bisect_left(starts, start)
        near = {topic.lastgroup for topic in topics[max(0, index - 4) : index + 2] if _reaches(text, topic, word)}
        ends_clause = CLAUSE_END.match(text, start + len(value)) is not None
        if _is_secret(value, lowered[max(0, start - 40) : start], near, ends_clause):
            yield Span(start, start + len(value), "secret")


def _reaches(text: str, topic: re.Match[str], word: re.Match[str]) -> bool:
    """A topic holds for its sentence, and for the next or last one if the value is given as "it" or "the new one"."""
    if 0 <= word.start() - topic.end() <= REACH_AFTER:
        is_parted = SENTENCE_END.search(text, topic.start(), word.start())
    elif 0 <= topic.start() - word.end() <= REACH_BEFORE:
        between = text[word.end() - 1 : topic.start()]
        is_named_after = topic.lastgroup == "password" or re.match(r".[\"'`]? (?:as|is) (?:the|my|our|your) ", between)
        is_parted = re.search(r"\n|\. ", between) if is_named_after else word
    else:
        return False
    return not is_parted or REFERS_BACK.search(text, max(0, word.start() - 20), word.start()) is not None


def _is_secret(value: str, before: str, near: set[str | None], ends_clause: bool) -> bool:
    if PUBLIC_BEFORE.search(before) or REFERENCE.fullmatch(value):
        return False
    is_led = bool(LEADS_TO_VALUE.search(before))
    is_something_else = not REFERS_BACK.search(before) and any(
        lead.search(before) for lead in (NAMES_SOMETHING_ELSE, LEADS_TO_NAME)
    )
    if TOKEN_SHAPE.fullmatch(value) and not re.search(r"[a-z]{5}[A-Z][a-z]{3}", value):
        return is_led and not is_something_else and not PUBLIC_TOKEN.match(value) and bool(near & {"token", "password"})
    if ORDINARY_SHAPE.fullmatch(value) or NOT_SECRET.fullmatch(value) or CODE.fullmatch(value):
        return False
    is_about_access = bool(near & {"password", "login"})
    if STRONG_SHAPE.fullmatch(value):
        is_notation = NOTATION.fullmatch(value) or lower(value.partition("#")[0]) in NUMBERED_THINGS
        if is_about_access or not (is_notation or (is_something_else and value.endswith("!"))):
            return True
    if "password" in near and len(value) >= 8 and is_random(value) and not NAMES_SOMETHING_ELSE.search(before):
        return True
    if is_something_else:
        return False
    if is_about_access and DIGITS_FOR_LETTERS.fullmatch(value):
        return True
    if "password" in near:
        return is_led or (ends_clause and bool(HOMEMADE_SHAPE.fullmatch(value)))
    if FOLLOWS_USER.search(before):
        return is_about_access or (before.endswith((" / ", " p: ")) and bool(HOMEMADE_SHAPE.fullmatch(value)))
    return is_about_access and is_led and bool(HOMEMADE_SHAPE.fullmatch(value))
