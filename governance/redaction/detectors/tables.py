"""Tables in a text (CSV, TSV or Markdown), where a column's heading says what its cells hold."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LINE = re.compile(r".+")
CELLS = {separator: re.compile(rf'(?:^|(?<=[{separator}]))(?:"[^"]*"|[^{separator}]*)') for separator in "|\t,;"}
HEADING = re.compile(r"""[ "*`]*(?:[^\W\d][\w.'/#()-]*+ ?){0,4}[ "*`\r]*""")
PADDING = ' "`\r'


class Cell(NamedTuple):
    heading: str
    start: int
    end: int


def cells(text: str) -> Iterator[Cell]:
    separator = ""
    headings: list[str] = []
    for line in LINE.finditer(text) if "\n" in text else ():
        row = list(CELLS[separator].finditer(line[0])) if headings else []
        if not headings or len(row) != len(headings):
            separator, headings = _headings(line[0])
            continue
        for heading, cell in zip(headings, row, strict=True):
            start = line.start() + cell.end() - len(cell[0].lstrip(PADDING))
            if value := cell[0].strip(PADDING):
                yield Cell(heading, start, start + len(value))


def _headings(line: str) -> tuple[str, list[str]]:
    """The separator and the headings, if the line could open a table. A comma with a space after it is prose."""
    for separator, cell in CELLS.items():
        if separator in line and not (separator in ",;" and f"{separator} " in line):
            headings = cell.findall(line)
            if all(len(heading) < 60 and HEADING.fullmatch(heading) for heading in headings):
                return separator, headings
    return "", []
