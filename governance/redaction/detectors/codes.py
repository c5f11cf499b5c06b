"""PINs and door codes in sentences of no fixed form: a few digits, after a clause that speaks of such a code."""

import re
from collections.abc import Iterator

from governance.redaction.detectors.password_words import PASSWORD
from governance.redaction.detectors.vocabulary import MEASURES
from governance.redaction.placeholders import Span

# All read on lower-cased text.
DIGITS = re.compile(r"(?<=[ :(])(?:\d{4,8}|\d{3} \d{3}|\d\d-\d\d-\d\d)[#*]?(?![\w%]|[.,:/-]\d)(?= ?(?P<unit>[a-z]*))")
REACH = 60
CLAUSE_BREAK = re.compile(r"[.;!\n] |(?<!\?)\n")  # an answer belongs to its question
CODE = re.compile(r"\b(?:codes?|combo|combination)\b")
GUARDED = re.compile(
    r"\b(?:door|gate|alarm|safe|\w{0,4}lock(?:box|er)?|garage|keypad|cabinet|tablet|i?phone|ipad|voicemail|building"
    r"|entrance|shed|sms|by text|texted|authenticator|verification|2fa|bank)s?\b"
)
OTHER_CODE = re.compile(
    r"\b(?:error|status|exit|zip|post(?:al)?|area|country|sort|product|promo|source|branch) code"
    r"|(?<![a-z])(?:ticket|order|case|issue|ref|id|limit|number)\b[a-z :(]{0,5}\Z|\w\"?[:=].*,|port\W*\Z"
)
PIN = re.compile(rf"{PASSWORD}|(?:\b(?:my|his|her|the|your|our|new|card|sim)|'s)[ ](?:\w+[ ])?pin\b", re.VERBOSE)
LEADS_TO_DIGITS = re.compile(r"(?:\b(?:is|was|be|it's|now|still|code|(?:set|changed|reset)(?: it)? to)|[:,(]) ?\Z")


def find(lowered: str) -> Iterator[Span]:
    for digits in DIGITS.finditer(lowered):
        clause = CLAUSE_BREAK.split(lowered[max(0, digits.start() - REACH) : digits.start()])[-1]
        if digits["unit"] in MEASURES or not LEADS_TO_DIGITS.search(clause) or OTHER_CODE.search(clause):
            continue
        if PIN.search(clause) or (CODE.search(clause) and GUARDED.search(clause)):
            yield Span(*digits.span(), "secret")
