"""Cards, bank accounts, government ids and phone numbers: first by shape and checksum, then by the words nearby."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import luhn, numdb
from stdnum.iso7064 import mod_97_10

from governance.redaction.detectors import national_ids, phones
from governance.redaction.detectors.cues import Context, Cue
from governance.redaction.detectors.vocabulary import MEASURES
from governance.redaction.placeholders import Span

SEVERAL_DIGITS = re.compile(r"\d(?:\D{0,3}\d){2}")
LONG_NUMBER = re.compile(r"\d(?:\D{0,3}\d){5}")

DAY, MONTH, YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
HARMLESS = re.compile(
    rf"""
    (?<![\w.+])(?<!\d[-/])(?:
        [0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}}     # UUID
      | {YEAR}[-/.]{MONTH}[-/.]{DAY} | {DAY}[-/.]{DAY}[-/.]{YEAR}
      | (?<!\d[ ]){YEAR}-{YEAR}
      | [012]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?:[ ]?[+-][01]\d:?[03]0)?
      | (?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){{3}}(?:25[0-5]|2[0-4]\d|1?\d?\d)
      | [$€£¥₹][ ]?\d{{1,12}}(?:[,.]\d{{2,3}}){{0,5}}
      | \d{{1,3}}(?:,\d{{3}}){{1,5}}(?:\.\d\d)?
    )(?!\d|[-/.]\d)""",
    re.VERBOSE | re.ASCII,
)

IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}) ?\d\d((?:[ .-]?[A-Za-z0-9]){11,30}))")
# In look-aheads, so that a card is found inside a longer run of numbers. The longest grouping is tried first.
CARD_START = re.compile(r"(?<!\d)(?=[0-68]\d{3}(?:(?:[ ._-]{0,3}|\n)\d){8})")
CARD_GROUPINGS = [
    re.compile(grouping + r"(?!\d)")
    for grouping in (
        r"\d{12,19}",
        r"\d{4}(?:(?:[ ._\n-]|  | - )\d{4}){3}",
        r"\d{4}(?:[ -]\d{4}){3}[ -]\d{1,3}",
        r"\d{4}[ .-]\d{6}[ .-]\d{4,5}",
        r"\d{4}(?:[ -]\d{4}){2}[ -]\d{1,3}",
        r"\d{8}[ -]\d{8}",
        r"\d(?: \d){15}",
    )
]
ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2} | (?:5\d|2[2-7]|6\d|35|8[12])\d{14} | (?:35|6\d)\d{17} | 3[47]\d{13} | 3[0689]\d{12}
    | (?:1800|2131)\d{11} | (?:50(?:18|20|38)|5893|6304|6759|676[1-3]|0604)\d{8,15} | (?:5[6-8]|63)\d{10}""",
    re.VERBOSE,
)
EXPIRY_AND_CODE = re.compile(
    r"[ ,|]{1,3}(?:(?:exp\w{0,4}[.:]? )?[01]\d[/|](?:20)?\d\d|cid:?|cv[cv]2:?|code:?)[ ,|]{1,3}(\d{3,4})(?![.,]\d|\w)",
    re.IGNORECASE,
)

# A value in groups, where letters may lead, mix with the digits or close it: "AB 12 34 56 C", "X1234567".
VALUE = re.compile(
    r"""(?<![A-Za-z0-9])(?:[A-Z]{1,5}[ -])?\(?[A-Za-z]{0,9}\d[A-Za-z0-9*]{0,33}
    (?:(?:[ ./-]|[ ]?\(|\)[ ./-]?|[ ]?/[ ]|[ ]-[ ])
       (?:[A-Z]{0,5}\d[A-Z0-9]{0,33}|[A-Z]{4}(?=[ ]\d)|[A-HJ-Z](?!'))(?![A-Za-z0-9])){0,9}
    (?:(?<=\([A0-9])\))?(?![A-Za-z0-9])""",
    re.VERBOSE,
)
NOT_AN_IDENTIFIER = re.compile(
    r"\d+\.\d{1,2}|\d\.\d+|v?\d{1,2}(?:\.\d+)*\.\d(?:\.\d+)*|\d+(?:st|nd|rd|th|k|ms|px|[kmgKMG][bB])|\d+x\d+"
)
QUANTITY = re.compile(r"20[0-3]\d[01]\d[0-3]\d|1[5-9]\d{8}(?:\d{3})?|\d{1,5}0{4,}")  # a date, a Unix time, a round sum
SORT_CODE = re.compile(r"\d\d-\d\d-\d\d")
SORT_CODE_AND_ACCOUNT = re.compile(r"\d\d-\d\d-\d\d[ ,/]{1,3}\d{8}\b")
NEXT_WORD = re.compile(r" ?([A-Za-z]+|[%€$])")
LEADING_WORD = re.compile(r"[A-Z]{2,5}[ -]|[A-Za-z]{3,9}(?=\d)|\((?!.*\))")
SUFFIXES = {"phone": phones.EXTENSION, "address": re.compile(r" [A-Z]{2}\b")}  # "x12"; a Dutch postcode's letters
DIGITS_NEEDED = {"phone": 6, "card": 12, "bank": 6, "id": 5}


def find(context: Context) -> list[Span]:
    """Each step masks what it found, so that a number is read as one thing only."""
    if not SEVERAL_DIGITS.search(context.text):
        return []
    spans: list[Span] = []
    unread = context.text
    if LONG_NUMBER.search(context.text):
        context.mask([Span(*match.span(), "other") for match in HARMLESS.finditer(context.text)])
    for step in (_ibans, phones.international, _cards, national_ids.find, phones.national):
        if not LONG_NUMBER.search(context.text) and step is not national_ids.find:
            continue
        found = [span for span in step(context) if _stands_alone(context, span)]
        context.mask(found)
        spans += [_as_labelled(context, span) for span in found]
    spans += _announced(context)
    spans += _security_codes(unread, spans)
    context.text = unread
    return spans


def _stands_alone(context: Context, span: Span) -> bool:
    """Not a piece of a longer code or decimal, and not introduced as something else, such as an order number."""
    before = context.text[max(0, span.start - 3) : span.start]
    after = context.text[span.end : span.end + 3]
    if context.text[span.start] == "+":
        return True
    if span.kind == "card" and " " in context.text[span.start : span.end]:
        before = after = ""
    if re.search(r"\d[.-]\Z", before) or re.match(r"[.-]\d|[A-Za-z]\d|[a-f]{2}", after):
        return False
    label = context.label(span.start)
    if label and label.kind != "other":
        return True
    if label and label.strong:
        # "Paid for the order 4111 1111 ..." does not name the order, and nothing but a card is grouped like one.
        is_named = context.text[label.end : span.start].strip() or context.text.startswith("-", span.end)
        value = context.text[span.start : span.end]
        is_distinctive = span.kind != "phone" and not (value.replace(" ", "") if span.kind == "id" else value).isdigit()
        return span.kind == "bank" or (is_distinctive and not is_named)
    return not re.search(r"(?:(?<!\\)[A-Za-z]|[A-Z]-|#)\Z", before)


def _as_labelled(context: Context, span: Span) -> Span:
    """An account or a licence can have the shape of a phone number."""
    label = context.label(span.start)
    if span.kind == "phone" and label and label.strong and label.kind in ("bank", "id"):
        return span._replace(kind=label.kind)
    if span.kind == "id" and label and label.kind == "phone" and label.strong:
        return span._replace(kind="phone")
    return span


@cache
def _account_length(country: str) -> int:
    structure = numdb.get("iban").info(country)[0][1].get("bban", "")
    return sum(int(length) for length in re.findall(r"\d+", structure))


def _ibans(context: Context) -> Iterator[Span]:
    for match in IBAN.finditer(context.text):
        length = _account_length(match[1].upper())
        offsets = [offset for offset in range(*match.span(2)) if context.text[offset].isalnum()]
        if not 0 < length <= len(offsets):
            continue
        end = offsets[length - 1] + 1
        compact = re.sub(r"[ .-]", "", context.text[match.start() : end])
        # With a country's exact length in capitals it is an account even if a digit was mistyped.
        looks_right = compact.isupper() and sum(map(str.isdigit, compact)) > length / 2
        if not re.match(r"\d", context.text[end : end + 1]) and (
            looks_right or mod_97_10.is_valid(compact[4:] + compact[:4])
        ):
            yield Span(match.start(), end, "bank")


def _cards(context: Context) -> Iterator[Span]:
    for start in CARD_START.finditer(context.text):
        for grouping in CARD_GROUPINGS:
            match = grouping.match(context.text, start.start())
            digits = re.sub(r"\D", "", match[0]) if match else ""
            if match and ISSUED.fullmatch(digits) and luhn.is_valid(digits):
                yield Span(*match.span(), "card")
                break


def _security_codes(text: str, spans: list[Span]) -> list[Span]:
    codes = (EXPIRY_AND_CODE.match(text, span.end) for span in spans if span.kind == "card")
    return [Span(*code.span(1), "card") for code in codes if code]


def _announced(context: Context) -> Iterator[Span]:
    for match in VALUE.finditer(context.text):
        start, end = match.span()
        if end - start < 3:
            continue
        if (lead := LEADING_WORD.match(match[0])) and (lead[0] == "(" or _is_cue(context, start + lead.end())):
            start += lead.end()
        value = context.text[start:end]
        unit = NEXT_WORD.match(context.text, end)
        is_amount = unit and (unit[1].lower() in MEASURES or not unit[1].isalpha())
        if (is_amount and not context.label(start)) or NOT_AN_IDENTIFIER.fullmatch(value):
            continue
        cue = context.before(start)
        if cue is None or (cue.kind == "other" and not context.label(start)):
            cue = context.after(end)
        if kind := _kind(value, cue, is_labelled=cue is not None and cue == context.label(start)):
            suffix = SUFFIXES[kind].match(context.text, end) if kind in SUFFIXES else None
            yield Span(start, suffix.end() if suffix else end, kind)
        elif SORT_CODE_AND_ACCOUNT.match(context.text, start):
            yield Span(start, end, "bank")
        elif cue is None and not QUANTITY.fullmatch(value) and phones.is_likely(context.text, start, end):
            yield Span(start, end, "phone")


def _is_cue(context: Context, position: int) -> bool:
    label = context.label(position)
    return label is not None and position - label.end <= 1


def _kind(value: str, cue: Cue | None, is_labelled: bool) -> str | None:
    if cue is None or cue.kind == "other":
        return None
    digits = sum(map(str.isdigit, value))
    if cue.kind == "card_code":
        return "card" if is_labelled and value.isdigit() and digits <= 4 else None
    if cue.kind == "postcode":
        return "address" if len(value) <= 10 and digits >= (3 if is_labelled else 5) else None
    kind = "phone" if cue.kind == "number" else cue.kind
    is_certain = is_labelled and (cue.strong or SORT_CODE.fullmatch(value) is not None)
    if kind == "id" and is_certain and value.isupper() and len(value) >= 8 and digits >= 3:
        return kind
    if kind in ("phone", "card") and re.search(r"[A-Za-z]", re.sub(r"x\d+$", "", value)):
        return None
    if not is_certain and (QUANTITY.fullmatch(value) or re.match(r"[A-Z]{3,}-|[0-9a-f]*[a-f][0-9a-f]*$", value)):
        return None
    # Further from its cue, a short plain number may be any other.
    is_distinctive = is_certain or (cue.strong and value.isupper())
    return kind if digits >= max(DIGITS_NEEDED[kind], 0 if is_distinctive else 7) else None
