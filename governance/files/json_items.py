"""The records of a JSON or JSON Lines file, one at a time, however the file wraps them."""

import io
import json
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import IO, Any

import ijson

from governance.errors import Invalid, TooLarge
from governance.files.source import MAX_RECORD_MB, MAX_RECORD_SIZE, SourceFile

Events = Iterator[tuple[str, Any]]
Envelopes = dict[str, dict[str, Any]]  # By their place in the file.

NOT_AN_OBJECT = "The record is not a JSON object."
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 4 * 2**20
SAMPLE_EVENTS = 100_000
EVENT_SIZE = 16  # What a value counts towards a record's size, besides its characters.
NOT_JSON = (ijson.JSONError, InvalidOperation)
MAX_DEPTH = 200
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels."
MANY_DIGITS = 1000
DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]]|"(\\[nrt]|\s)*[{\[])')


@dataclass(frozen=True)
class Item:
    where: str
    value: Any = None
    problem: str = ""
    list_name: str = ""
    envelope: dict[str, Any] = field(default_factory=dict)  # The other keys of the object that holds its list.


def is_json(file: SourceFile) -> bool:
    with file.text() as text:
        start = text.read(4096)
    return bool(JSON_START.match(start)) or _is_json_lines(file)


def read_items(file: SourceFile, lists: Collection[str] = (), *, whole_envelopes: bool = False) -> Iterator[Item]:
    """Each line, each element of a top-level array, or each element of the named lists of a top-level object.

    An envelope lacks the keys that come after its list, unless `whole_envelopes` asks for a second reading.
    """
    if _is_json_lines(file):
        yield from _line_items(file, lists)
        return
    envelopes: Envelopes = {}
    if whole_envelopes and _may_wrap(file):
        deque(_parsed_items(file, lists, envelopes), maxlen=0)
    yield from _parsed_items(file, lists, envelopes)


def _may_wrap(file: SourceFile) -> bool:
    with file.text() as text:
        return not text.read(4096).lstrip().startswith("[")


def _parsed_items(file: SourceFile, lists: Collection[str], envelopes: Envelopes) -> Iterator[Item]:
    place = "at its start"
    try:
        with file.text() as text:
            for item in _document_items(_events(text), lists, envelopes):
                place = f"after {item.where}"
                yield item
    except NOT_JSON:
        # The parser's own message quotes the file.
        raise Invalid(
            f"The file is not valid JSON {place}. It may be cut off, or hold a comment, NaN or a stray comma or quote."
        ) from None


def outline(file: SourceFile) -> set[str]:
    """The keys near the start of the file, as `key` and `key.inner`. Arrays add no level."""
    if _is_json_lines(file):
        documents = [_events(io.StringIO(line)) for line in _sample_lines(file)]
        return {path for events in documents for path in _key_paths(events)}
    with file.text() as text:
        return _key_paths(_events(text))


def _key_paths(events: Events) -> set[str]:
    paths = set()
    keys: list[str] = []
    with suppress(*NOT_JSON):  # Reading reports it, with its place.
        for event, value in islice(events, SAMPLE_EVENTS):
            if event == "start_map":
                keys.append("")
            elif event == "end_map":
                keys.pop()
            elif event == "map_key" and len(keys) <= 2:
                keys[-1] = value
                paths.add(".".join(keys))
    return paths


def _sample_lines(file: SourceFile) -> list[str]:
    with file.text() as text:
        lines = text.read(SAMPLE_CHARACTERS).split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    return [line.strip() for line in lines if line.strip()]


def _is_json_lines(file: SourceFile) -> bool:
    """Judged by most lines, so that a broken one is skipped rather than fatal."""
    lines = _sample_lines(file)
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    return len(lines) > 1 and whole * 2 >= len(lines)


def _line_items(file: SourceFile, lists: Collection[str]) -> Iterator[Item]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        where = f"line {number}"
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            yield Item(where, problem="The line is not valid JSON.")
            continue
        if is_too_deep(value):
            yield Item(where, problem=f"The line {TOO_DEEP}")
            continue
        names = [name for name in lists if isinstance(value, dict) and _is_filled_list(value.get(name))]
        for name in names:
            for position, element in enumerate(value[name], 1):
                yield Item(f"{where}, {name} {position}", element, list_name=name, envelope=value)
        if not names:
            yield Item(where, value)


def _is_filled_list(value: Any) -> bool:
    """An empty list wraps nothing: it may be a field of a record."""
    return isinstance(value, list) and bool(value)


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (holders := [each for each in level if isinstance(each, dict | list)]):
            return False
        level = [inner for each in holders for inner in (each.values() if isinstance(each, dict) else each)]
    return True


class _Utf8Reader:
    """The parser wants bytes with no byte-order mark. It also buffers a string whole, so `unparsed` bounds that."""

    def __init__(self, text: IO[str]) -> None:
        self.text = text
        self.unparsed = 0

    def read(self, size: int) -> bytes:
        if size:  # It scans such a string again with each piece, so the pieces grow.
            size = max(size, self.unparsed // 8)
        self.unparsed += size
        _check_size(self.unparsed)
        return _without_huge_integers(self.text.read(size).encode(errors="replace"))


def _without_huge_integers(data: bytes) -> bytes:
    """One of over 4,300 digits crashes the parser. An escaped digit is the same in a string, and an error elsewhere."""
    if b"0" * MANY_DIGITS not in data.translate(DIGITS_TO_ZEROS):
        return data
    return re.sub(rb"(?<!\d)(\d{%d})(\d)" % (MANY_DIGITS - 1), rb"\1\\u003\2", data)


def _events(text: IO[str]) -> Events:
    reader = _Utf8Reader(text)
    events = ijson.basic_parse(reader, multiple_values=True, buf_size=2**18)
    for position, (event, value) in enumerate(events):
        reader.unparsed = 0
        if position == 0 and event == "string":  # Some exports are a JSON string that holds the JSON.
            yield from _events(io.StringIO(value))
        else:  # The parser's own `use_float` would refuse an integer of more than 64 bits.
            yield event, float(value) if isinstance(value, Decimal) else value


def _document_items(events: Events, lists: Collection[str], envelopes: Envelopes) -> Iterator[Item]:
    for number, (event, value) in enumerate(events, 1):
        if event == "start_array":
            for position, element in enumerate(_elements(events), 1):
                yield Item(f"record {position}", element)
        elif event == "start_map":
            yield from _object_items(events, lists, envelopes, f"record {number}")
        else:
            yield Item(f"record {number}", value)


def _object_items(events: Events, lists: Collection[str], envelopes: Envelopes, where: str) -> Iterator[Item]:
    envelope = envelopes.get(where, {})
    for event, key in events:
        if event == "end_map":
            break
        event, value = next(events)
        if key in lists and event == "start_array":
            envelope[key] = []
            for position, element in enumerate(_elements(events), 1):
                envelopes[where] = envelope
                yield Item(f"{key} {position}", element, list_name=key, envelope=envelope)
        else:
            envelope[key] = _build(event, value, events)
    if where not in envelopes:
        yield Item(where, envelope)


def _elements(events: Events) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _build(event, value, events)


def _build(event: str, value: Any, events: Events) -> Any:
    """The whole value that starts with this event."""
    builder = ijson.ObjectBuilder()
    depth = size = 0
    while True:
        builder.event(event, value)
        depth += DEPTH_CHANGE.get(event, 0)
        if depth == 0:
            return builder.value
        if depth > MAX_DEPTH:
            raise TooLarge(f"One record of the file {TOO_DEEP}")
        size += EVENT_SIZE + (len(value) if isinstance(value, str) else 0)
        _check_size(size)
        event, value = next(events)


def _check_size(size: int) -> None:
    if size > MAX_RECORD_SIZE:
        raise TooLarge(f"One record of the file is larger than the limit of {MAX_RECORD_MB} MB.")
