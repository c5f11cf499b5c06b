"""Times, numbers and lists as people and programs spell them. A refusal never quotes a private value."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any

from dateutil import parser

from governance.errors import Invalid
from governance.files.json_items import is_too_deep
from governance.inputs import SMALLEST_UNIX_SECONDS

NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])\s?(\d{1,2})\2\s?(\d{4}|\d{2})\b")
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
SPREADSHEET_DAYS = (20_000, 80_000)  # 1954 to 2119
SMALLEST_UNIX_MILLISECONDS = 10**11
LONGEST_TIME = 100
LONGEST_PRINTED_LIST = 100_000
NOT_A_TIME = "is not a date. Write it like 2024-03-31 or 2024-03-31T14:30:00Z."
COPYING_DEBRIS = re.compile(r"\x1b\[[0-9;]*m|[\x00\ud800-\udfff]")
NO_VALUE = {"", "-", "–", "—", "n/a", "na", "nan", "nat", "null", "none"}


def plain(value: Any) -> str:
    """A short value with its full-width digits and unusual spaces made ordinary."""
    return unicodedata.normalize("NFKC", str(value)).strip()


def tidy(text: str) -> str:
    """Text without what copying leaves in it: colour codes, NULs, no-break spaces, detached accents, half emoji."""
    text = COPYING_DEBRIS.sub("", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def is_blank(value: Any) -> bool:
    return value is None or plain(value).lower() in NO_VALUE


def snake_case(name: Any) -> str:
    """`Observed At`, `observedAt` and `OBSERVED-AT` are all `observed_at`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain(name))
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def parse_time(value: Any, name: str, *, day_first: bool | None = None) -> datetime | None:
    """A time in UTC, which is also assumed where the value names no zone."""
    if is_blank(value):
        return None
    try:
        moment = value if isinstance(value, datetime) else _spelled_time(plain(value), name, day_first)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        raise Invalid(f"{name} {NOT_A_TIME}") from None


def day_comes_first(value: Any) -> bool | None:
    """What a date such as 31/01/2024 shows about the order of day and month, if anything."""
    if not (match := NUMERIC_DATE.match(plain(value))):
        return None
    if int(match[1]) > 12 or (match[2] == "." and int(match[3]) <= 12):
        return True
    return False if int(match[3]) > 12 else None


def ambiguous_date(value: Any) -> str:
    """The date, if it could be either of two days."""
    match = NUMERIC_DATE.match(plain(value))
    return match[0] if match and day_comes_first(value) is None and int(match[1]) != int(match[3]) else ""


def _spelled_time(text: str, name: str, day_first: bool | None) -> datetime:
    if len(text) > LONGEST_TIME:
        raise ValueError("too long")
    with suppress(ValueError):
        if not text.isdigit() or len(text) == len("20240331"):
            return datetime.fromisoformat(text)
    if re.fullmatch(r"\d+([.,]\d+)?([eE]\+?\d+)?", text):
        return _counted_time(float(text.replace(",", ".")))
    if day_first is None and (spelling := ambiguous_date(text)):
        raise Invalid(f"{name} is {spelling}, which could be day first or month first. Write it like 2024-03-31.")
    shown = day_comes_first(text)
    day_first = bool(NUMERIC_DATE.match(text)) and bool(day_first if shown is None else shown)
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", text)  # dateutil would invert the sign, as POSIX does.
    zone = partial(_offset, name)
    # Parsing against two defaults shows whether the year, month or day was left out.
    first, second = (
        parser.parse(text, default=datetime.combine(default, time()), dayfirst=day_first, tzinfos=zone)
        for default in (date(2000, 1, 1), date(2004, 3, 3))
    )
    if first != second:
        raise ValueError("incomplete date")
    return first


def _offset(name: str, abbreviation: str | None, offset: int | None) -> int | None:
    if abbreviation and offset is None:
        raise Invalid(f"{name} names its time zone by an abbreviation. Give an offset, like -05:00.")
    return offset


def _counted_time(count: float) -> datetime:
    if SPREADSHEET_DAYS[0] <= count <= SPREADSHEET_DAYS[1]:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    if count < SMALLEST_UNIX_SECONDS:
        raise ValueError("neither a spreadsheet's day nor a Unix time")
    return datetime.fromtimestamp(count / 1000 if count >= SMALLEST_UNIX_MILLISECONDS else count, UTC)


def parse_number(value: Any, name: str) -> float | None:
    if is_blank(value):
        return None
    text = plain(value)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise Invalid(f"{name} has a comma that could mark decimals or thousands. Write it like 1.5 or 1500.")
    with suppress(ValueError):
        number = float(text.removesuffix("%").replace(",", "."))
        if math.isfinite(number):
            return number / 100 if text.endswith("%") else number
    raise Invalid(f"{name} is not a number. Write it like 0.5, or leave it empty.")


def parse_identifier(text: str, name: str) -> str:
    """Tools that take ids for numbers change them, which could file two people's memories together."""
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise Invalid(f"{name} has been rounded, as in 1.23E+11. Format the column as text, and fill it again.")
    if text and is_blank(text):
        raise Invalid(f"{name} is a word for no value, such as NaN. Empty the cell, or use a column named scope.")
    return whole[1] if (whole := re.fullmatch(r"(\d+)\.0", text)) else text


def parse_json(value: Any, name: str) -> Any:
    """A structure, which a table's cell holds as JSON."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if not is_too_deep(parsed := None if is_blank(value) else json.loads(value)):
            return parsed
    raise Invalid(f"{name} is not valid JSON, or is nested too deeply.")


def parse_list(value: Any) -> list[str]:
    """A real list, a list as JSON or Python prints it, or words between commas, semicolons, bars or lines."""
    if is_blank(value):
        return []
    if not isinstance(value, list):
        text = str(value).strip()
        value = _printed_list(text) if text.startswith("[") and text.endswith("]") else re.split(r"[,;|\n]", text)
    return [word for part in value if part is not None and (word := tidy(str(part)).strip())]


def _printed_list(text: str) -> list[Any]:
    for parse in (json.loads, ast.literal_eval) if len(text) <= LONGEST_PRINTED_LIST else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(parts := parse(text), list) and all(isinstance(part, str) for part in parts):
                return parts
    return [part.strip(" '\"") for part in text[1:-1].split(",")]
