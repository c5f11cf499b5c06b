"""Secrets in sentences and calls of no fixed form: a value that looks like one, near a word that speaks of one."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from governance.redaction.detectors.keys import PUBLIC_BEFORE, PUBLIC_TOKEN, REFERENCE
from governance.redaction.detectors.password_words import CODE, NOT_SECRET, NOT_SECRET_KEY, PASSWORD
from governance.redaction.placeholders import MASK, Span

# Read on lower-cased text.
TOPIC = re.compile(
    rf"""(?P<password>{PASSWORD}|pass[ ]?phrase|\bcreds\b|credentials|securestring|requirepass|\b(?:psk|clave)\b
        |wi-?fi[ ](?:code|key)|code[ ](?:du[ ])?wi-?fi
        |(?:protected|(?:en|de)crypt(?:ed)?|(?:un)?lock(?:ed|s)?)(?:[ ]it)?(?=[ ]with[ ]))
    | (?P<login>\b(?:log(?:ged)?[ -]?[io]n|sign(?:ed)?[ -]?in|wi-?fi|wlan|ssid|user(?:name)?(?=[ :])|auth(?==))\b)
    | (?P<token>(?:key|token|secret|salt)s?(?![a-z]))""",
    re.VERBOSE,
)
REACH_AFTER, REACH_BEFORE = 80, 45
WORD = re.compile(rf"(?<![^\s\"'`(|:=,])[^\s\"'`()|:=,;<>\[\]{{}}{MASK}]{{6,200}}+(?![(=\[{MASK}]|:\S)")
SENTENCE_END = re.compile(r"[a-z\d][.!] [A-Z]")
REFERS_BACK = re.compile(r"(?:\bone is|\bit's|\bit is|\bit to|\?\n\w{1,12}:)(?: now)?:? $", re.IGNORECASE)

# What may stand directly before the value. After "for", "on" or "user" comes the name of a system or an account.
LEADS_TO_PASSWORD = re.compile(
    r"""(?:^|[\n,:/|>→-]|(?:key|token|secret|psk|pass)\w*[ ]?=|[(\[](?=["'])
    |\b(?:is|was|be|been|with|it's|its|c'est|use|using|try|tried|typed?|enter(?:ed)?|now|still
    |always|echo|or|either|auf|ist|es|est|è|é|\w*pass\w*(?:[ ]as|[ ]to)?|\w*string|şifre\w*|mdp))[ ]{0,3}["'`]?$""",
    re.VERBOSE,
)
LEADS_TO_LOGIN = re.compile(r"""(?:\w[ ]?/[ ]?|\w:|\bas[ ]\S+[ ](?:with|using|and)[ ]|\bkey:?[ ]|["'],[ ]?["'])$""")
NAMES_SOMETHING_ELSE = re.compile(
    r"(?:user(?:name)?|login|name|id|host|server|ssid|network|db|database|account|env|version|code|commit|branch"
    r"|ticket|manager|algorithm|hash\w*|request|trace|file|fingerprint|revision)[\"']?(?: is| with| using)?[ :=\"']*\Z"
)
PASSWORD_SHAPE = re.compile(r"(?=.*[a-z])(?=.*(?:\d|[!@#$%^&*+].))[\w!@#$%^&*+?~-]{6,40}")
STRONG_SHAPE = re.compile(r"(?=.*[A-Z])(?=.*\d).*[!@#$%^&*]")
# Products, quantities, hashes, and names in code or in a cluster.
ORDINARY_SHAPE = re.compile(
    r"""(?i:1password|(?:office|windows|win|iphone|ios|python|ubuntu|log|wpa|tls|fido|saml|int|uint)v?\d+[a-z]?)
    | password[12]\*? | \w*Password[A-Z]\w+ | \w+\$+ | \d+[a-z]{1,7} | [0-9a-f]{7,} | [a-z\d]+(?:[_-][a-z\d]+)+
    | [@#&*$].* | (?:[A-Z]++[a-z]{2,}+\d*+){3,}""",
    re.VERBOSE,
)
TOKEN_SHAPE = re.compile(r"(?=.*\d.*\d)(?=.*[A-Za-z])[\w+/-]{0,12}[A-Za-z\d]{20}[\w+/.-]*")


def find(text: str, lowered: str) -> Iterator[Span]:
    topics = [
        topic
        for topic in TOPIC.finditer(lowered)
        if not NOT_SECRET_KEY.search(lowered, max(0, topic.start() - 15), topic.start())
    ]
    starts = [topic.start() for topic in topics]
    for word in WORD.finditer(text) if topics else ():
        start, value = word.start(), word[0].rstrip(".?")
        if not (PASSWORD_SHAPE.fullmatch(value) or TOKEN_SHAPE.fullmatch(value)):
            continue
        index = bisect_left(starts, start)
        near = {topic.lastgroup for topic in topics[max(0, index - 3) : index + 2] if _reaches(text, topic, word)}
        if near and _is_secret(value, lowered[max(0, start - 40) : start], near):
            yield Span(start, start + len(value), "secret")


def _reaches(text: str, topic: re.Match[str], word: re.Match[str]) -> bool:
    """A topic holds for its sentence, and for the next or last one if the value is given as "it" or "the new one"."""
    if 0 <= word.start() - topic.end() <= REACH_AFTER:
        is_parted = SENTENCE_END.search(text, topic.start(), word.start())
    elif 0 <= topic.start() - word.end() <= REACH_BEFORE and topic.lastgroup == "password":
        is_parted = re.search(r"\n|\. ", text[word.end() - 1 : topic.start()])
    else:
        return False
    return not is_parted or REFERS_BACK.search(text, max(0, word.start() - 20), word.start()) is not None


def _is_secret(value: str, before: str, near: set[str | None]) -> bool:
    is_answer = REFERS_BACK.search(before)
    is_something_else = NAMES_SOMETHING_ELSE.search(before) and not is_answer
    if is_something_else or PUBLIC_BEFORE.search(before) or REFERENCE.fullmatch(value):
        return False
    if TOKEN_SHAPE.fullmatch(value) and not re.search(r"[a-z]{5}[A-Z][a-z]{3}", value):
        is_led = LEADS_TO_PASSWORD.search(before) and not PUBLIC_TOKEN.match(value)
        return bool(is_led and near & {"token", "password"})
    if ORDINARY_SHAPE.fullmatch(value) or NOT_SECRET.fullmatch(value) or CODE.fullmatch(value):
        return False
    if near & {"password", "login"} and STRONG_SHAPE.match(value):
        return True
    if "password" in near and (is_answer or LEADS_TO_PASSWORD.search(before)):
        return True
    return "login" in near and LEADS_TO_LOGIN.search(before) is not None
