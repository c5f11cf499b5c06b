"""The raw cells of CSV files and Excel workbooks."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError

from governance.errors import Invalid
from governance.files.archives import ZIP_DAMAGE, check_members, open_zip
from governance.files.source import MAX_RECORD_SIZE, SourceFile

# The first never occurs, so it reads a file of one column, whose commas are all text.
SEPARATORS = ("\x1f", ",", ";", "\t", "|")
MAX_WORKBOOK_MB = 256  # A workbook's distinct strings are held in memory.
MAX_SHEET_ROWS = 2**20  # As in Excel. The rows that a file leaves out are counted one by one.
WORKBOOK_DAMAGE = (*ZIP_DAMAGE, LookupError, TypeError, ArithmeticError, AttributeError, ParseError)

csv.field_size_limit(MAX_RECORD_SIZE)
warnings.filterwarnings("ignore", module="openpyxl")  # They are about parts that we do not read, or quote a cell.


class Uncalculated(str):
    """A formula saved without its result. It looks empty, but must not be read as empty."""


@dataclass(frozen=True)
class Line:
    where: str
    cells: list[Any]
    problem: str = ""


def csv_lines(file: SourceFile, separator: str) -> Iterator[Line]:
    reader = csv.reader(file.lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            yield Line(f"line {first}", next(reader))
        except StopIteration:
            return
        except csv.Error:
            where = f"line {first}" if reader.line_num == first else f"lines {first} to {reader.line_num}"
            yield Line(
                where, [], 'A quotation mark is not closed. Put the cell in quotes and write "" for each inside.'
            )


def sheets(file: SourceFile) -> Iterator[Iterator[Line]]:
    """The lines of each visible sheet."""
    import openpyxl  # Slow to load, and few files need it.

    with open_zip(file) as archive:
        check_members(archive.infolist(), MAX_WORKBOOK_MB)
    try:
        workbook = openpyxl.load_workbook(file.rewound(), read_only=True, data_only=True)
    except WORKBOOK_DAMAGE:
        raise _damaged_workbook() from None
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield _sheet_lines(sheet, f"sheet {sheet.title}, " if len(workbook.worksheets) > 1 else "")


def _sheet_lines(sheet: Any, prefix: str) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    try:
        merges, uncalculated = _survey(sheet)
        spanning: dict[int, tuple[int, Any]] = {}  # by column, the last row and the value of a merged cell
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > MAX_SHEET_ROWS:
                raise _damaged_workbook()
            cells = {column: _shown(cell) for column, cell in enumerate(row) if cell.value is not None}
            cells |= dict.fromkeys(uncalculated.get(number, ()), Uncalculated())
            if cells:
                cells |= {column: value for column, (last, value) in spanning.items() if number <= last}
                spanning |= {
                    column: (last, cells[column]) for column, last in merges.get(number, ()) if column in cells
                }
            yield Line(f"{prefix}row {number}", [cells.get(column) for column in range(max(cells, default=-1) + 1)])
    except WORKBOOK_DAMAGE:
        raise _damaged_workbook() from None


def _shown(cell: Any) -> Any:
    """An id such as 007 is often the number 7 in the format 000."""
    if type(cell.value) is int and cell.has_style and re.fullmatch(r"0{2,30}", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _survey(sheet: Any) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """What a streamed sheet does not offer.

    By row: the column and last row of each merged cell that starts there, and the columns of formulas with no result.
    """
    from openpyxl.utils import coordinate_to_tuple, range_boundaries
    from openpyxl.xml.functions import iterparse, localname

    merges, uncalculated = defaultdict(list), defaultdict(list)
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            name = localname(element)
            if name == "mergeCell":
                column, first, _, last = range_boundaries(element.get("ref"))
                merges[first].append((column - 1, last))
            elif name == "c" and element.get("r") and _lacks_result(element):
                row, column = coordinate_to_tuple(element.get("r"))
                uncalculated[row].append(column - 1)
            if name not in ("f", "v"):  # These go with their cell.
                element.clear()
    return merges, uncalculated


def _lacks_result(cell: Any) -> bool:
    if cell.find("{*}f") is None:
        return False
    result = cell.findtext("{*}v")
    return result is None or (not result and cell.get("t") != "str")  # Empty text is a result.


def _damaged_workbook() -> Invalid:
    return Invalid("The workbook is damaged. Open it in a spreadsheet program and save it again as .xlsx.")
