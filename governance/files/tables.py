"""Rows with known column names, from CSV, Excel, JSON or JSON Lines, as people really save them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice
from typing import Any

from governance.errors import Invalid
from governance.files import values
from governance.files.archives import is_workbook
from governance.files.grids import SEPARATORS, Line, Uncalculated, csv_lines, sheets
from governance.files.json_items import NOT_AN_OBJECT, is_json, read_items
from governance.files.source import SourceFile

HEADER_SEARCH_LINES = 30
SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)")
TOTAL_LABEL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Columns:
    """What to look for. `names` gives each column's other headings, the best first."""

    names: Mapping[str, Sequence[str]]
    required: Sequence[str]
    dates: Sequence[str] = ()
    json_lists: Sequence[str] = ("items", "data")  # Keys under which a JSON object may hold the rows.

    def match(self, headings: Iterable[Any]) -> dict[str, int]:
        """The position of each column found."""
        positions: dict[str, int] = {}
        for position, heading in enumerate(headings):
            bare = re.sub(r"\(.*\)\s*$", "", str(heading or "")[:100])  # As in "Importance (0-1)".
            positions.setdefault(_squeezed(bare), position)
        found = {}
        for name, others in self.names.items():
            if present := [key for key in map(_squeezed, (name, *others)) if key in positions]:
                found[name] = positions[present[0]]
        return found


@dataclass(frozen=True)
class Row:
    """Each accessor raises Invalid, naming the column and the fix, for a bad value or a row that cannot be read."""

    where: str
    cells: dict[str, Any] = field(default_factory=dict)
    problem: str = ""
    ignored: Sequence[str] = ()  # Headings that matched no column.
    day_first: bool | None = None

    def value(self, name: str) -> Any:
        if self.problem:
            raise Invalid(self.problem)
        value = self.cells.get(name)
        if isinstance(value, Uncalculated):
            raise Invalid(
                f"{name} is a formula with no saved result. Open the file in a spreadsheet program and save it."
            )
        if isinstance(value, str) and SPREADSHEET_ERROR.fullmatch(value.strip()):
            raise Invalid(f"{name} holds a spreadsheet error. Correct the formula, or empty the cell.")
        return value

    def text(self, name: str) -> str:
        value = self.value(name)
        if isinstance(value, dict | list):
            raise Invalid(f"{name} must be text, not a list or an object.")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else values.tidy(str(value)).strip()

    def identifier(self, name: str) -> str:
        return values.parse_identifier(self.text(name), name)

    def keyword(self, name: str) -> str:
        return values.snake_case(self.text(name))

    def number(self, name: str) -> float | None:
        return values.parse_number(self.value(name), name)

    def time(self, name: str) -> datetime | None:
        return values.parse_time(self.value(name), name, day_first=self.day_first)

    def words(self, name: str) -> list[str]:
        return values.parse_list(self.value(name))

    def json(self, name: str) -> Any:
        return values.parse_json(self.value(name), name)


def read_rows(file: SourceFile, columns: Columns) -> Iterator[Row]:
    """Every row that is not empty. Raises Invalid if the header is missing or the dates could mean two things."""
    day_first = _date_order(file, columns) if columns.dates else None
    for row in _rows(file, columns):
        yield replace(row, day_first=day_first)


def has_header(file: SourceFile, columns: Columns) -> bool:
    return _best_separator(file, columns) is not None


def _squeezed(heading: str) -> str:
    return values.snake_case(heading).replace("_", "")


def _date_order(file: SourceFile, columns: Columns) -> bool | None:
    """One date such as 31/01/2024 settles how to read 01/02/2024 in the same file."""
    orders = set()
    doubt = ""
    for row in _rows(file, columns):
        for name in columns.dates:
            orders.add(values.day_comes_first(row.cells.get(name)))
            if not doubt and (spelling := values.ambiguous_date(row.cells.get(name))):
                doubt = f"{row.where}: {name} is {spelling}"
    orders.discard(None)
    if len(orders) == 1:
        return orders.pop()
    if doubt:
        raise Invalid(f"In {doubt}, which could be day first or month first. Write dates like 2024-03-31.")
    return None


def _rows(file: SourceFile, columns: Columns) -> Iterator[Row]:
    if file.head(4) == OLD_EXCEL_SIGNATURE:
        raise Invalid("This is an .xls workbook, or one with a password. Save it as .xlsx or CSV, with no password.")
    if is_workbook(file):
        yield from _workbook_rows(file, columns)
    elif is_json(file):
        yield from _json_rows(file, columns)
    elif separator := _best_separator(file, columns):
        yield from _rows_below_header(csv_lines(file, separator), columns)
    else:
        raise _no_header(columns)


def _no_header(columns: Columns) -> Invalid:
    wanted = " and ".join(" or ".join((name, *columns.names[name][:2])) for name in columns.required)
    return Invalid(f"No header was found in the first {HEADER_SEARCH_LINES} rows. It needs a column named {wanted}.")


def _json_rows(file: SourceFile, columns: Columns) -> Iterator[Row]:
    for item in read_items(file, columns.json_lists):
        if not isinstance(item.value, dict):
            yield Row(item.where, problem=item.problem or NOT_AN_OBJECT)
            continue
        keys = list(item.value)
        found = columns.match(keys)
        cells = {name: item.value[keys[position]] for name, position in found.items()}
        yield Row(item.where, cells, ignored=_unmatched(keys, found))


def _workbook_rows(file: SourceFile, columns: Columns) -> Iterator[Row]:
    has_table = False
    for lines in sheets(file):
        top = list(islice(lines, HEADER_SEARCH_LINES))
        if any(_header_score(line, columns) for line in top):
            has_table = True
            yield from _rows_below_header(chain(top, lines), columns)
    if not has_table:
        raise _no_header(columns)


def _header_score(line: Line, columns: Columns) -> int:
    found = columns.match(line.cells)
    return len(found) if all(name in found for name in columns.required) else 0


def _best_separator(file: SourceFile, columns: Columns) -> str | None:
    """The separator that reveals the most known headings."""
    scores = {}
    for separator in SEPARATORS:
        top = islice(csv_lines(file, separator), HEADER_SEARCH_LINES)
        scores[separator] = max((_header_score(line, columns) for line in top), default=0)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _rows_below_header(lines: Iterator[Line], columns: Columns) -> Iterator[Row]:
    top = list(islice(lines, HEADER_SEARCH_LINES))
    header = max(top, key=lambda line: _header_score(line, columns))
    found = columns.match(header.cells)
    ignored = _unmatched(header.cells, found)
    width = max(position for position, cell in enumerate(header.cells, 1) if _is_filled(cell))
    for line in chain(top[top.index(header) + 1 :], lines):
        filled = [cell for cell in line.cells if _is_filled(cell)]
        cells = {name: line.cells[position] for name, position in found.items() if position < len(line.cells)}
        required = [cells.get(name) for name in columns.required]
        if line.problem:
            yield Row(line.where, problem=line.problem)
        elif not filled or line.cells == header.cells or filled == ["```"]:
            continue
        elif required == [header.cells[found[name]] for name in columns.required]:
            yield Row(line.where, problem="This row is part of the header.")
        elif any(TOTAL_LABEL.fullmatch(str(cell).strip()) for cell in (filled[0], *required)):
            yield Row(line.where, problem="This is a row of totals.")
        elif any(map(_is_filled, line.cells[width:])):
            problem = "The row has more cells than the header. Name each column, and quote text that holds a separator."
            yield Row(line.where, problem=problem)
        else:
            yield Row(line.where, cells, ignored=ignored)


def _is_filled(cell: Any) -> bool:
    return cell is not None and bool(str(cell).strip())


def _unmatched(headings: Sequence[Any], found: Mapping[str, int]) -> list[str]:
    used = set(found.values())
    return [str(heading) for position, heading in enumerate(headings) if position not in used and _is_filled(heading)]
