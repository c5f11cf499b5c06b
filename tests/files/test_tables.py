import io
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

from governance.errors import Invalid, TooLarge
from governance.files.source import SourceFile
from governance.files.tables import Columns, read_rows
from governance.files.values import parse_list, parse_number, parse_time

COLUMNS = Columns({"text": ["memory"], "seen_at": ["date"], "weight": []}, required=["text"], dates=["seen_at"])
EXPECTED = [
    ("Likes tea, not coffee", datetime(2024, 3, 15, tzinfo=UTC), 0.5),
    ("Zoë rows", datetime(2024, 1, 2, tzinfo=UTC), None),
]


def rows(content):
    data = content.encode() if isinstance(content, str) else content
    return list(read_rows(SourceFile("upload", io.BytesIO(data)), COLUMNS))


def table(content):
    return [(row.text("text"), row.time("seen_at"), row.number("weight")) for row in rows(content)]


@pytest.mark.parametrize(
    "content",
    [
        'text,seen_at,weight\n"Likes tea, not coffee",2024-03-15,0.5\nZoë rows,2024-01-02,',
        "\ufeffsep=;\r\nMemory;Seen At;WEIGHT (0-1);\r\nLikes tea, not coffee;15.03.2024;0,5;\r\n;;;\r\n"
        "Zoe\u0308\xa0rows;02.01.2024;n/a;\r\n",
        "My memories\n\nweight\tdate\ttext\n50%\t3/15/2024\tLikes tea, not coffee\n  \n\t1/2/2024\tZoë rows\n",
        'text, seenAt, weight\r"Likes tea, not coffee", 15/03/24, 5e-1\rZoë rows, 02/01/24\r',
        "text|date|weight\nLikes tea, not coffee|45366|０.５\nZoë rows|2 Jan 2024|\n",
        '{"Text": "Likes tea, not coffee", "date": 1710460800, "weight": 0.5}\n'
        '{"memory": "Zoë rows", "seen_at": "2024-01-02T01:00:00+01:00"}\n',
        '\ufeff{"items": [\n{"text": "Likes tea, not coffee", "date": 1710460800000, "weight": "0.5"},\n'
        '{"text": "Zoë rows", "date": "2024/01/02"}\n]}',
    ],
)
def test_every_spelling_of_a_table_reads_the_same(content):
    assert table(content) == EXPECTED


def test_a_workbook_is_read_from_each_visible_sheet_that_has_the_header():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read this first"])
    for title, (text, seen_at, weight) in zip(["One", "Two", "Hidden"], [*EXPECTED, EXPECTED[0]], strict=True):
        sheet = workbook.create_sheet(title)
        for cells in (["Export"], [], ["Text", "Date", "Weight"], [text, seen_at.replace(tzinfo=None), weight]):
            sheet.append(cells)
    workbook["Hidden"].sheet_state = "hidden"
    workbook.save(saved := io.BytesIO())

    assert table(saved.getvalue()) == EXPECTED
    assert [row.where for row in rows(saved.getvalue())] == ["sheet One, row 4", "sheet Two, row 4"]


def test_a_damaged_workbook_is_refused():
    openpyxl.Workbook().save(saved := io.BytesIO())
    start = saved.getvalue().index(b"xl/workbook.xml") + 30

    with pytest.raises(Invalid, match="damaged"):
        rows(saved.getvalue()[:start] + bytes(8) + saved.getvalue()[start + 8 :])


def test_commas_are_text_in_a_file_of_one_column():
    assert [row.text("text") for row in rows("text\nTea, then coffee; never both\n")] == [
        "Tea, then coffee; never both"
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,date\na,2024-01-01\nb,01/02/2024\n", r"line 3: seen_at is 01/02/2024.*like 2024-03-31"),
        ("text,date\na,13/01/2024\nb,01/13/2024\nc,01/02/2024\n", "line 4.*day first or month first"),
        ("name,age\nAnn,3\n", "column named text or memory"),
        ("text\nZoë\n".encode("cp1252"), "Save it as UTF-8"),
        (b"\xd0\xcf\x11\xe0 and so on", r"Save it as \.xlsx"),
        ('[{"text": "a"}, {"text": "private', "not valid JSON after record 1"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused_with_the_fix(content, message):
    with pytest.raises(Invalid, match=message) as refusal:
        rows(content)
    assert "private" not in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tea, coffee,1", "more cells than the header"),
        ('"Tea" she said,1', "quotation mark"),
        ("Total,3", "row of totals"),
        ("#REF!,1", "spreadsheet error"),
    ],
)
def test_a_bad_row_names_its_problem_and_spares_the_others(line, message):
    first, bad, last = rows(f'text,weight\n"two\nlines",1\n{line}\nlast,1\n')

    assert (first.text("text"), bad.where, last.text("text")) == ("two\nlines", "line 4", "last")
    with pytest.raises(Invalid, match=message):
        bad.text("text")


@pytest.mark.parametrize("value", ["March 2024", "10:30", "soon", "7", "2024-03-15 10:00 PST", "31/31/2024", "1e400"])
def test_a_time_is_never_guessed(value):
    with pytest.raises(Invalid):
        parse_time(value, "seen_at")


def test_an_offset_after_gmt_keeps_its_sign():
    assert parse_time("Fri Mar 15 2024 10:00:00 GMT+0100", "at") == datetime(2024, 3, 15, 9, tzinfo=UTC)


@pytest.mark.parametrize("value", ["1,234", "inf", "about 3"])
def test_a_number_is_never_guessed(value):
    with pytest.raises(Invalid):
        parse_number(value, "weight")


@pytest.mark.parametrize("value", ["a, b", "a;b;", "['a', 'b']", '["a","b"]', ["a", "b"]])
def test_lists(value):
    assert parse_list(value) == ["a", "b"]


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 17 * 2**20)

    with pytest.raises(TooLarge, match="times its size"):
        rows(saved.getvalue())


def test_a_merged_cell_counts_for_each_of_its_rows():
    workbook = openpyxl.Workbook()
    for cells in (["Text", "Weight"], [None, "0 to 1"], ["Rows", 0.5], [], ["Sings"], ["Swims"]):
        workbook.active.append(cells)
    for merged in ("A1:A2", "B3:B5"):
        workbook.active.merge_cells(merged)
    workbook.save(saved := io.BytesIO())

    heading, *records = rows(saved.getvalue())
    assert heading.problem == "This row is part of the header."
    assert [(row.text("text"), row.number("weight")) for row in records] == [
        ("Rows", 0.5),
        ("Sings", 0.5),
        ("Swims", None),
    ]


def test_a_total_is_known_beside_a_filled_cell():
    assert [row.problem for row in rows("weight,text\n1,Rows\n1,Total\n")] == ["", "This is a row of totals."]


def test_a_cell_keeps_its_leading_zeros_and_a_formula_needs_a_result():
    workbook = openpyxl.Workbook()
    for cells in (["Text", "Weight"], [7, 1], ["Rows", "=B2"], ["Sings", None, "=B2"], ["Swims", '=""']):
        workbook.active.append(cells)
    workbook.active["A2"].number_format = "000"
    workbook.save(draft := io.BytesIO())
    with zipfile.ZipFile(draft) as before, zipfile.ZipFile(saved := io.BytesIO(), "w") as after:
        for name in before.namelist():  # As Excel saves a formula whose result is empty text.
            after.writestr(name, before.read(name).replace(b'<c r="B5"', b'<c r="B5" t="str"'))

    padded, uncalculated, beside, empty = rows(saved.getvalue())
    assert (padded.text("text"), beside.text("text"), empty.text("weight")) == ("007", "Sings", "")
    with pytest.raises(Invalid, match="weight is a formula with no saved result"):
        uncalculated.text("weight")
