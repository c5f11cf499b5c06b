"""Removing the bytes of deleted rows from the database's own files."""

from django.db import connection

from governance.errors import Unavailable


def scrub() -> bool:
    """False where those files are out of our reach: on a database server, or inside a transaction."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        # secure_delete misses the stale copies that are left when rows move between pages, so rewrite the file.
        cursor.execute("PRAGMA temp_store=FILE")
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA temp_store=MEMORY")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        is_busy = cursor.fetchone()[0]
    if is_busy:
        raise Unavailable("A long read, such as a backup, keeps erased text in the write-ahead log until it ends.")
    return True
