"""Any input gives a result or a refusal, and what was written well is read back as it was."""

import csv
import io
import json
import zipfile
from contextlib import suppress
from datetime import UTC, datetime

import openpyxl
from hypothesis import given
from hypothesis import strategies as st

from governance.errors import Invalid, Refusal
from governance.files import values
from governance.files.encrypted import cipher_at, decrypted
from governance.files.json_items import read_items
from governance.files.source import SourceFile
from governance.files.tables import Columns, read_rows
from tests.fuzzing import altered_json, damaged, fuzzed, odd_texts, odd_values
from tests.transfer.samples import zipped

COLUMNS = Columns({"text": [], "date": [], "weight": [], "tags": []}, required=["text"], dates=["date"])
CELLS = [["text", "date", "weight", "tags"], ["Tea, hot", "15/03/2024", 0.5, '["a"]'], ["Rows", "2024-01-02", 1, "a;b"]]
RECORDS = [dict(zip(CELLS[0], row, strict=True)) for row in CELLS[1:]]
DATE_PARTS = ["2024", "03", "15", "31", "99", "Mar", "Fri", "T", "Z", "pm", "UTC", "PST", "h", *"-/.:, +"]

words = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" \n,;"), max_size=12)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def file_of(content):
    return SourceFile("upload", io.BytesIO(content))


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.startswith("docProps")}


WORKBOOK = as_workbook(CELLS)


@st.composite
def workbooks_damaged_inside(draw):
    name = draw(st.sampled_from([name for name in WORKBOOK if "theme" not in name]))
    return zipped(WORKBOOK | {name: draw(damaged(WORKBOOK[name]))})


@fuzzed(150)
@given(
    damaged(as_csv(CELLS))
    | damaged(json.dumps({"items": RECORDS}).encode())
    | altered_json(RECORDS)
    | damaged(zipped(WORKBOOK))
    | workbooks_damaged_inside()
)
def test_a_damaged_table_is_read_or_refused(content):
    with suppress(Refusal):
        for row in read_rows(file_of(content), COLUMNS):
            for name in COLUMNS.names:
                for read in (row.text, row.time, row.number, row.words, row.json):
                    with suppress(Invalid):
                        read(name)


@fuzzed(150)
@given(odd_values | st.lists(st.sampled_from(DATE_PARTS) | odd_texts, max_size=9).map("".join))
def test_any_value_is_read_or_refused(value):
    with suppress(Invalid):
        moment = values.parse_time(value, "date")
        assert moment is None or moment.tzinfo == UTC
    with suppress(Invalid):
        json.dumps(values.parse_number(value, "weight"), allow_nan=False)
    assert all(word.encode() for word in values.parse_list(value))


@fuzzed(30)
@given(
    st.datetimes(datetime(1975, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(["%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %I:%M:%S %p", "%d.%m.%Y %H:%M:%S", "%a, %d %b %Y %H:%M:%S GMT"]),
)
def test_a_time_is_read_as_it_was_written(moment, layout):
    moment = moment.replace(microsecond=0)
    for spelling in (moment.strftime(layout), moment.timestamp(), int(moment.timestamp() * 1000)):
        assert values.parse_time(spelling, "date") == moment


@fuzzed(30)
@given(st.lists(words.map(values.tidy).map(str.strip).filter(bool), max_size=4), st.sampled_from([json.dumps, repr]))
def test_a_list_is_read_as_it_was_printed(items, printed):
    assert values.parse_list(printed(items)) == items


@fuzzed(30)
@given(st.lists(words.map(lambda text: f"a{text}"), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_csv_cells_are_read_as_they_were_written(texts, separator):
    content = as_csv([["weight", "text"], *([1, text] for text in texts)], separator)

    assert [row.value("text") for row in read_rows(file_of(content), COLUMNS)] == texts


@fuzzed(30)
@given(st.lists(st.fixed_dictionaries({"text": json_values, "data": st.just([])}), min_size=1, max_size=3))
def test_json_records_are_read_however_they_are_wrapped(records):
    as_lines = "\n".join(json.dumps(each, ensure_ascii=False) for each in records)
    indented = "\n".join(json.dumps(each, indent=1) for each in records)
    for text in (as_lines, indented, json.dumps(records), json.dumps({"data": records, "next": None}, indent=2)):
        assert [item.value for item in read_items(file_of(text.encode()), ["data"])] == records


@fuzzed(30)
@given(st.binary(max_size=100), st.integers(0, 140_000), st.integers(0, 70_000))
def test_an_encrypted_file_is_read_from_any_place(start, position, size):
    content, key = start + bytes(range(251)) * 550, bytes(range(32))
    stream = decrypted(io.BytesIO(cipher_at(key).update(content)), key)
    stream.read(len(start))
    stream.seek(position)

    assert stream.read(size) == content[position : position + size]
