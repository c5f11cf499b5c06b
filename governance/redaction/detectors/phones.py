"""Phone numbers that need no word to announce them."""

import re
from collections.abc import Iterator

import phonenumbers

from governance.redaction.canonical import parse_phone
from governance.redaction.detectors.cues import Context
from governance.redaction.placeholders import Span

INTERNATIONAL = re.compile(
    r"(?<![\d+])(?<!\d[eE])(?:\(?\+ ?|(?<![\w.-])(?:00 ?|011 ))[1-9](?:(?! -\d)[ ()./-]{0,3}\d){6,19}"
    r"(?!:\d|[ap]m\b|\d{1,3}(?::\d|[ap]m\b))"  # a time may follow
)
NATIONAL = re.compile(
    r"""(?<!\d)(?:
        (?:(?:00)?1[ .-]?|[1-9]\d[ ](?=\d{3}[ ]\d{3}[ ])|[1-9]\d-|8[ ])?
            (?:\(\d{3}\)[ .-]?|\d{3}[ ./-])\d{3}[ .-]\d{4}     # North America
      | (?:8[ ]?)?\(\d{2,5}\)[ ./-]?
            (?:\d{6,9}|\d{3}[ ]\d{3}[ ]\d{3}|\d{3,5}[ .-]\d{3,4}|\d{2,3}(?:[ -]\d{2,3}){2})
      | 0\d(?P<gap>[ .-])\d\d(?:(?P=gap)\d\d){3}                              # France
      | 0[1-9]\d\d\.\d{3}\.\d{3} | \d{3}[ ]-[ ]\d{3}[ ]-[ ]\d{4}
      | (?!0\d{3}[ ]\d{4}[ ]\d{4})0[1-9]\d{0,3}(?:[ /-]|[ ]?[/-][ ])
            (?:\d{5,8}|\d{2,3}(?:[ ]\d{2,3}){2,3}|\d{3,4}[ -]\d{3,4})
      | 0[1-9]\d{8,9} | 01[5-7]\d{9}                                          # a trunk prefix, with no groups
      | 1[3-9]\d[ -]\d{4}[ -]\d{4}                                            # Chinese mobiles
    )(?!\d)""",
    re.VERBOSE,
)
OTHER_GROUPINGS = re.compile(
    r"""[6-9]\d{4}[ -]\d{5} | [3-9]\d\d(?:[ ]\d\d){3} | [2-9]\d[ ]\d{3}[ ]\d\d[ ]\d\d | [2-9]\d\d-[2-9]\d\d-\d{3}
    | [1-9]\d[ -]\d{4,5}-\d{4} | [2-9]\d(?:-\d\d){3} | [2-9]\d[1-9]-\d{3}[1-9] | 555-\d{4}""",
    re.VERBOSE,
)
LEADS_TO_PHONE = re.compile(r"\b(?:on|at|try) $", re.IGNORECASE)
DIALLED = re.compile(r"\d{9,12}|(?=(?:\d[ /-]?){8,12}$)\d{1,5}(?:[ /-]\d{2,8}){1,4}")
THOUSANDS = re.compile(r"\d{1,3}(?: \d{3})* 000|\d+0-\d+0")  # a round sum or a range
NORTH_AMERICAN = re.compile(r"(?!214748364|20[0-3]\d[01]\d[0-3])1?[2-9]\d{9}")  # but not 2 ** 31, or a date and hour
EXTENSION = re.compile(r"(?:,? ?(?:x|ext\.?|extension) ?\d{1,6}(?!\d))?", re.IGNORECASE)
DECIMAL = re.compile(r"\+\d+\.\d+")


def international(context: Context) -> Iterator[Span]:
    for match in INTERNATIONAL.finditer(context.text):
        if length := _length(match[0]):
            opens_aside = match[0].startswith("(") and ")" not in match[0][:length]
            yield Span(match.start() + opens_aside, _with_extension(context.text, match.start() + length), "phone")


def national(context: Context) -> Iterator[Span]:
    for match in NATIONAL.finditer(context.text):
        if sum(map(str.isdigit, match[0])) >= (8 if re.search(r"\(|-.* ", match[0]) else 9):
            yield Span(match.start(), _with_extension(context.text, match.end()), "phone")


def is_likely(text: str, start: int, end: int) -> bool:
    """Whether a number that nothing announces is grouped, placed or assigned like a phone's."""
    value, before = text[start:end], text[max(0, start - 12) : start]
    if OTHER_GROUPINGS.fullmatch(value):
        return not before.endswith("#")
    is_count = THOUSANDS.fullmatch(value) or (value.isdigit() and before.endswith("at "))
    if LEADS_TO_PHONE.search(before) and DIALLED.fullmatch(value) and not is_count:
        return not re.match(r" [^\W\d_a-z]", text[end : end + 2])  # "at 104 2450 Crown St"
    in_prose = re.search(r"(?:^|[a-z,:)] |\n)$", before) and not re.match(r"[\w/-]|\.\w", text[end : end + 2])
    return bool(in_prose and NORTH_AMERICAN.fullmatch(value)) and _is_valid("+1" + value[-10:])


def _with_extension(text: str, end: int) -> int:
    extension = EXTENSION.match(text, end)
    return extension.end() if extension else end


def _length(run: str) -> int:
    """How much of a run of digit groups is the number, since another number may follow it."""
    ends = [group.end() for group in re.finditer(r"\d+", run)]
    ends = [end for end in ends if 8 <= sum(map(str.isdigit, run[:end].lstrip("0"))) <= 15]
    is_plain = "+" in run and not DECIMAL.fullmatch(run)
    if len(ends) == 1 and is_plain:
        return ends[0]
    for end in reversed(ends):
        is_cut_cleanly = end == len(run) or run[end] in " /()"
        if is_cut_cleanly and _is_valid(re.sub(r"^(?:00|011)", "+", run[:end])):
            return end
    # A mistyped number, or one from a range newer than the library's tables, is still someone's number.
    return ends[-1] if ends and is_plain else 0


def _is_valid(written: str) -> bool:
    number = parse_phone(written)
    return number is not None and phonenumbers.is_valid_number(number)
