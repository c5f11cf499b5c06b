"""Running hand-written statements through Django's Oracle cursor."""

import array
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import oracledb
from django.db import connection

_ROWS_A_TRIP = 1_000


class Bind:
    """A value that must reach the driver as it is. Django would send an array as its `str`."""

    def __init__(self, value: Any, input_size: Any) -> None:
        self.value, self.input_size = value, input_size

    def bind_parameter(self, cursor: Any) -> Any:
        return self.value


def vector_bind(vector: bytes | None) -> Bind:
    return Bind(None if vector is None else array.array("b", bytes(vector)), oracledb.DB_TYPE_VECTOR)


def select(statement: str, values: dict[str, Any]) -> list[Any]:
    """Rows with their BLOBs as bytes and their times in UTC."""
    with connection.cursor() as cursor:
        driver_cursor = cursor.cursor.cursor
        driver_cursor.outputtypehandler = _inline_blobs
        driver_cursor.arraysize = driver_cursor.prefetchrows = _ROWS_A_TRIP
        cursor.execute(statement, _binds(statement, values))
        rows = cursor.fetchall()
    return [[each.replace(tzinfo=UTC) if isinstance(each, datetime) else each for each in row] for row in rows]


def change(statement: str, value_sets: Sequence[dict[str, Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(statement, [_binds(statement, values) for values in value_sets])


def _binds(statement: str, values: dict[str, Any]) -> dict[str, Any]:
    """Oracle refuses a bind that the statement does not use, and holds an id as 32 hex digits."""
    used = {name: values[name] for name in re.findall(r"%\((\w+)\)s", statement)}
    return {name: value.hex if isinstance(value, UUID) else value for name, value in used.items()}


def _inline_blobs(cursor: Any, column: Any) -> Any:
    """Otherwise each BLOB costs a round trip of its own."""
    if column.type_code is oracledb.DB_TYPE_BLOB:
        return cursor.var(oracledb.DB_TYPE_LONG_RAW, arraysize=cursor.arraysize)
    return None
