"""Reading every table as of one moment, without holding up writers."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_READ_ONLY = {
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}


@contextmanager
def snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor in _READ_ONLY:
            with transaction.atomic():
                cursor.execute(_READ_ONLY[connection.vendor])
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take SQLite's write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
