"""Starting on a database server that other machines share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.db import DatabaseError, connection

from governance.errors import Unavailable

_MIGRATION_LOCK = 0x6D656D61646D696E  # any number that other users of the database are unlikely to choose
_PGVECTOR = (0, 7)
_ORACLE = 23


def unpooled_connection() -> Any:
    """A pool hides why it cannot connect, and its threads do not survive a fork. The caller closes this."""
    separate = connection.copy()
    separate.settings_dict["OPTIONS"].pop("pool", None)
    return separate


@contextmanager
def migration_lock() -> Iterator[None]:
    """Held on a connection of its own, so it outlasts the migration's commits and ends if this process does."""
    if connection.vendor == "sqlite":
        yield
        return
    with closing(unpooled_connection()) as holder:
        if connection.vendor == "postgresql":
            _lock_postgresql(holder)
        else:
            _lock_oracle(holder)
        yield


def close_pool() -> None:
    connection.close()
    if connection.vendor != "sqlite":
        connection.close_pool()  # type: ignore[attr-defined]


def _lock_postgresql(holder: Any) -> None:
    with holder.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            cause = str(error).partition("\n")[0]
            fix = "Install pgvector on the server, and run CREATE EXTENSION vector in this database as a superuser."
            raise Unavailable(f"PostgreSQL answered: {cause}. {fix}") from None
        cursor.execute("SELECT string_to_array(extversion, '.')::int[] FROM pg_extension WHERE extname = 'vector'")
        if tuple(cursor.fetchone()[0]) < _PGVECTOR:
            raise Unavailable("pgvector 0.7 or later is needed. Install it, then run ALTER EXTENSION vector UPDATE.")


def _lock_oracle(holder: Any) -> None:
    if holder.oracle_version[0] < _ORACLE:
        raise Unavailable("Oracle 23ai or later is needed, for its VECTOR type.")
    with holder.cursor() as cursor:
        cursor.execute("CREATE TABLE IF NOT EXISTS ma_migration_lock (id NUMBER)")
        holder.set_autocommit(False)
        cursor.execute("LOCK TABLE ma_migration_lock IN EXCLUSIVE MODE")
