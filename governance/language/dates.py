"""Dates named in English text, or in numbers, resolved against the time at which it was said."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

MAX_PERIODS = 32
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class Period(NamedTuple):
    span: tuple[int, int]  # in the text
    start: datetime
    end: datetime  # exclusive
    year_is_guessed: bool = False  # "in June" is taken as the nearest June


Bounds = tuple[datetime, datetime]

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_WEEKDAY_NUMBERS = {name[:3]: number for number, name in enumerate(WEEKDAYS)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNTS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4} | {name: at for at, name in enumerate(_NUMBERS, 1)}
_DIRECTIONS = {"last": -1, "past": -1, "this past": -1, "this": 0, "next": 1}
_NAMED_DAYS = {"the day before yesterday": -2, "the day after tomorrow": 2, "yesterday": -1, "last night": -1}
_NAMED_DAYS |= {"tomorrow": 1, "today": 0, "tonight": 0, "this morning": 0, "this afternoon": 0, "this evening": 0}
_LENGTHS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=2),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "season": relativedelta(months=3),
    "year": relativedelta(years=1),
}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(_MONTH_NUMBERS)})\b"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DIRECTION = rf"(?P<direction>{'|'.join(_DIRECTIONS)})"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)? (?P<unit>day|weekend|week|month|year)s?"
_SEASON = rf"(?P<season>{'|'.join(_SEASON_STARTS)})"

# What shows that a relative phrase does not count from today: the text before it, the phrase, and the text after it.
_UNIT = r"(?:day|night|week|weekend|fortnight|month|year)s?"
_NUMBER = rf"(?:\d|\b(?:{'|'.join(_NUMBERS)}|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand))"
_HER_OWN = r"(?:^|[.!?] |\b(?:on|in|for|during|is|was) )her"  # unlike "I saw her last week"
_OWNER = rf"(?:\b(?:the|a|my|our|your|his|its|their|every|each|very|i|we)|{_HER_OWN}|(?<!\bit)['’]s)"
_DOUBTS = [
    (re.compile(rf"(?:{before})\Z", re.IGNORECASE), re.compile(rest, re.IGNORECASE))
    for before, rest in [
        (rf"{_OWNER} ", r"(?:last|next|past)\b"),  # "the next year", "our last night"
        ("", r"(?:last|next) \w+ of\b"),  # "last Friday of the month"
        (rf"\b{_UNIT} (?:from|after|before) |\b(?:a|{_NUMBER}) weeks? ", ""),  # "a week from tomorrow"
        (rf"{_NUMBER}(?:[-–.,/ ]| (?:and|or|to|point) )|\b(?:half|quarters?) (?:of )?|\b{_UNIT},? (?:and )?", _COUNT),
        (r"\b(?:over|under|than|least) ", _COUNT),
        ("", r"(?:in )?(?:a )?(?:few|several)\b"),
        ("", rf"{_COUNT} back (?:to|in)\b"),
    ]
]
_IN_A_WHILE = re.compile(rf"in {_COUNT}", re.IGNORECASE)
_LOOKING_AHEAD = re.compile(r"(?:\b(?:will|am|is|are)|['’](?:ll|m|re))\b[^.!?;]*\Z", re.IGNORECASE)
_MID_SENTENCE = re.compile(r"\w [\"“'‘*_]?\Z")
_CONTEXT = 60  # characters on each side


def periods(text: str, anchor: datetime) -> list[Period]:
    """In order of mention. Days begin at midnight in the anchor's zone, weeks on Monday; seasons are northern."""
    lowered = text.encode("ascii", "replace").decode().lower()  # keeps every offset
    if not _CUE.search(lowered):
        return []
    today = anchor.replace(hour=0, minute=0, second=0, microsecond=0)
    found: list[Period] = []
    for pattern, resolve in _FORMS:
        for match in pattern.finditer(lowered):
            if len(found) == MAX_PERIODS:
                break
            if any(match.start() < each.span[1] and each.span[0] < match.end() for each in found):
                continue
            parts = {name: value for name, value in match.groupdict().items() if value}
            with suppress(ValueError, OverflowError):  # no such date, as in "31 February"
                guessed = "month" in parts and not parts.keys() & {"year", "direction"}
                found.append(Period(match.span(), *resolve(parts, today), guessed))
    return sorted(found)


def certain_periods(text: str, anchor: datetime) -> list[Period]:
    """Those that are fit to be stated. A search can afford a wrong guess, but a memory cannot."""
    found = periods(text, anchor)
    # In "5 June next year" and "a year ago today", each half changes what the other means.
    pairs = [pair for pair in pairwise(found) if text[pair[0].span[1] : pair[1].span[0]] in (" ", " of ")]
    halves = {period for pair in pairs for period in pair}
    return [each for each in found if names_its_year(text, each) or not (each in halves or _is_in_doubt(text, each))]


def names_its_year(text: str, period: Period) -> bool:
    return str(period.start.year) in text[slice(*period.span)]


def _is_in_doubt(text: str, period: Period) -> bool:
    start, end = period.span
    before, phrase = text[max(0, start - _CONTEXT) : start], text[start:end]
    if _IN_A_WHILE.fullmatch(phrase) and not _LOOKING_AHEAD.search(before):
        return True  # "I wrote it in three months"
    if phrase.istitle() and not period.year_is_guessed and _MID_SENTENCE.search(before):
        return True  # part of a name, such as "USA Today"
    return any(lead.search(before) and rest.match(text, start, end + _CONTEXT) for lead, rest in _DOUBTS)


def _lasting(start: datetime, unit: str) -> Bounds:
    return start, start + _LENGTHS[unit]


def _calendar(parts: dict[str, str], today: datetime) -> Bounds:
    name = parts.get("month", "1")
    month = int(name) if name.isdigit() else _MONTH_NUMBERS[name[:3]]
    year = int(parts["year"]) if "year" in parts else _year_of(month, parts.get("direction"), today)
    unit = "day" if "day" in parts else "month" if "month" in parts else "year"
    return _lasting(today.replace(year=year, month=month, day=int(parts.get("day", 1))), unit)


def _year_of(month: int, direction: str | None, today: datetime) -> int:
    if direction is None:
        return today.year + round((today.month - month + 0.5) / 12)
    if _DIRECTIONS[direction] < 0:
        return today.year - (month >= today.month)
    return today.year + (direction == "next" and month <= today.month)


def _season(parts: dict[str, str], today: datetime) -> Bounds:
    month = _SEASON_STARTS[parts["season"]]
    if "year" in parts:
        return _lasting(today.replace(year=int(parts["year"]), month=month, day=1), "season")
    start = today.replace(year=_year_of(month, None, today), month=month, day=1)
    direction = _DIRECTIONS[parts["direction"]]
    if direction < 0 and start + _LENGTHS["season"] > today:
        start -= _LENGTHS["year"]
    elif direction > 0 and start <= today:
        start += _LENGTHS["year"]
    return _lasting(start, "season")


def _shifted(today: datetime, unit: str, steps: int) -> Bounds:
    monday = today - relativedelta(days=today.weekday())
    current = {
        "day": today,
        "weekend": monday + relativedelta(days=5),
        "week": monday,
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    return _lasting(current[unit] + _LENGTHS["week" if unit == "weekend" else unit] * steps, unit)


def _weekday(parts: dict[str, str], today: datetime) -> Bounds:
    ahead = _WEEKDAY_NUMBERS[parts["weekday"][:3]] - today.weekday()
    direction = _DIRECTIONS[parts.get("direction", "this")]
    if direction < 0 <= ahead:
        ahead -= 7
    elif ahead <= 0 < direction:
        ahead += 7
    return _shifted(today, "day", ahead)


def _counted(parts: dict[str, str], today: datetime) -> Bounds:
    count = _COUNTS.get(parts["count"]) or int(parts["count"])
    return _shifted(today, parts["unit"], -count if "ago" in parts else count)


def _adjacent(parts: dict[str, str], today: datetime) -> Bounds:
    return _shifted(today, parts["unit"], _DIRECTIONS[parts["direction"]])


def _named_day(parts: dict[str, str], today: datetime) -> Bounds:
    return _shifted(today, "day", _NAMED_DAYS[parts["name"]])


# Where two forms overlap, the earlier one here wins.
_FORMS: list[tuple[re.Pattern[str], Callable[[dict[str, str], datetime], Bounds]]] = [
    (re.compile(rf"\b{pattern}"), resolve)
    for pattern, resolve in [
        (rf"{_YEAR}[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?!\d)", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:(?:, ?| ){_YEAR}\b)?", _calendar),
        (rf"{_MONTH}\.? (?:the )?{_DAY}\b(?:(?:, ?| ){_YEAR}\b)?", _calendar),
        (rf"{_MONTH}(?:, ?| | of ){_YEAR}\b", _calendar),
        (rf"{_SEASON} (?:of )?{_YEAR}\b", _season),
        (rf"{_DIRECTION} {_SEASON}\b", _season),
        (rf"(?!this may){_DIRECTION} {_MONTH}", _calendar),
        (rf"(?:in|of|since|during|until|early|late|mid)[ -]{_MONTH}", _calendar),
        (rf"(?:in|of|since|during|until|from|before|after|year) {_YEAR}\b(?![-/]\d)", _calendar),
        (rf"(?P<name>{'|'.join(_NAMED_DAYS)})\b", _named_day),
        (rf"{_COUNT} (?P<ago>ago|back)\b", _counted),
        (rf"in {_COUNT}\b", _counted),
        (rf"{_DIRECTION} (?P<unit>weekend|week|month|year)\b", _adjacent),
        (rf"(?:{_DIRECTION}|on) (?P<weekday>{'|'.join(WEEKDAYS)}|mon|tues?|wed|thurs?|fri|sat)\b", _weekday),
    ]
]
# Most texts name no date, and one search shows that.
_CUE = re.compile(
    r"\d|day|week|month|year|night|morning|noon|evening|morrow"
    rf"|\b(?:{_SEASON}|{_MONTH}|mon|tues?|wed|thurs?|fri|sat)\b"
)
