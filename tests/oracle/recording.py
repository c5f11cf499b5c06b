"""Django's real Oracle back end over a connection that records. It shows what is sent, not what Oracle does with it."""

import re
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import Mock, patch

from django.db import connections
from django.db.utils import ConnectionHandler

from memory_admin.settings.database import database_at

URL = "oracle://memory_admin:secret@127.0.0.1:1521/FREEPDB1"


class Sent(NamedTuple):
    sql: str
    binds: dict | list
    input_sizes: dict | tuple


class Recorder:
    version = "23.26.0.0.0"

    def __init__(self):
        self.sent = []
        self.answers = {}  # the rows for statements that hold each fragment; the first that matches counts
        self.commit, self.rollback, self.close = Mock(), Mock(), Mock()

    def cursor(self):
        return _Cursor(self)

    def having(self, fragment):
        return [each for each in self.sent if fragment in each.sql]

    def only(self, fragment):
        (found,) = self.having(fragment)
        return found


class _Cursor:
    rowcount, description, arraysize = 1, (), 100

    def __init__(self, recorder):
        self.recorder, self.sizes, self.rows = recorder, (), []

    def setinputsizes(self, *positional, **named):
        self.sizes = positional or named

    def execute(self, sql, binds):
        self.executemany(sql, [binds])

    def executemany(self, sql, bind_sets):
        for binds in bind_sets:
            if isinstance(binds, dict):
                named = set(re.findall(r"(?<![\w']):(\w+)", sql))
                assert {name.lstrip(":") for name in binds} == named, "Oracle refuses a missing or unused bind."
            self.recorder.sent.append(Sent(sql, binds, self.sizes))
        self.statement, self.sizes = sql, ()
        self.rows = list(next((rows for part, rows in self.recorder.answers.items() if part in sql), []))

    def var(self, *arguments, **options):
        return SimpleNamespace(getvalue=lambda: [1])

    def fetchone(self):
        return self.rows.pop(0) if self.rows else None

    def fetchall(self):
        rows, self.rows = self.rows, []
        return rows

    def fetchmany(self, size):
        return self.fetchall()

    def close(self):
        pass


def back_end():
    """Set up as for a real server, but for the pool."""
    settings = database_at(URL)
    del settings["OPTIONS"]["pool"]
    return ConnectionHandler({"default": settings})["default"]


@contextmanager
def recording():
    """Inside the block, Oracle is the default database."""
    recorder, usual = Recorder(), connections["default"]
    connections["default"] = back_end()
    try:
        with patch("oracledb.connect", return_value=recorder):
            yield recorder
    finally:
        connections["default"] = usual
