"""Zeroing the slack in a live SQLite file: the unused middle of each table and index page.

`secure_delete` zeroes a deleted row, but not the stale copies that were left in the slack when it moved between pages.
VACUUM removes those, but stops every writer while it makes two copies of the file. SQLite never uses what is in the
slack, so it can be zeroed in place. The layouts are in https://sqlite.org/fileformat2.html, sections 1.6 and 4.1.

Run this as a process of its own, since closing a file drops every lock that a process holds on it, SQLite's included.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from io import FileIO
from typing import Any

_PAGE_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by the first byte of a table or index page
_FILE_HEADER_BYTES, _LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 100, 32, 24
# Other pages start with a page number. Below this, its first byte cannot pass for one of the above.
_MOST_PAGES = 2**25
_PAGES_A_SYNC = 2_000  # a long sync would hold up those of the writers
_LOCK_WAIT, _LOG_WAIT, _READERS_WAIT = 30, 0.2, 2  # seconds
_TRIES_AT_THE_LOG = 20
_LONG_READ = "A long read, such as a backup, keeps erased text in the database's files until it ends."


def zero_slack(path: str) -> None:
    # The file is opened first, so that it is closed after the connections.
    with FileIO(path, "r+") as file, _connect(path) as db, _connect(path, _LOG_WAIT) as checkpointer:
        page_size = _pragma(db, "page_size")
        if _pragma(db, "journal_mode") != "wal" or _pragma(db, "auto_vacuum"):
            sys.exit("Erased text can be scrubbed only with the journal mode WAL, and auto_vacuum off.")
        _empty_log(checkpointer)

        # While this read lasts, writers add to the log, and no checkpoint can copy their pages into the file.
        with _connect(path) as reader:
            db.execute("BEGIN IMMEDIATE")
            _copy_log(checkpointer)
            reader.execute("BEGIN")
            page_count = _pragma(reader, "page_count")
            db.execute("ROLLBACK")
            _zero_pages(file, page_size, range(1, page_count + 1))
            db.execute("BEGIN IMMEDIATE")
            logged = _pages_in_log(path, page_size)

        # Writers may have read those pages before their slack was zeroed.
        _copy_log(checkpointer)
        _zero_pages(file, page_size, logged)
        # Any commit makes the other connections drop the pages that they have cached.
        db.execute(f"PRAGMA user_version = {_pragma(db, 'user_version')}")
        db.execute("COMMIT")
        _empty_log(checkpointer)


def _connect(path: str, timeout: float = _LOCK_WAIT) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout, isolation_level=None))


def _pragma(db: sqlite3.Connection, name: str) -> Any:
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def _copy_log(checkpointer: sqlite3.Connection) -> None:
    """All of it, into the file. Call while holding the write lock."""
    deadline = time.monotonic() + _READERS_WAIT
    while True:
        is_busy, logged, copied = checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if not is_busy and copied == logged:
            return
        if time.monotonic() > deadline:
            sys.exit(_LONG_READ)
        time.sleep(0.005)


def _empty_log(checkpointer: sqlite3.Connection) -> None:
    """In short tries, since writers wait for as long as each waits for readers."""
    for _ in range(_TRIES_AT_THE_LOG):
        is_busy = _pragma(checkpointer, "wal_checkpoint(TRUNCATE)")
        if not is_busy:
            return
        time.sleep(_LOG_WAIT)
    sys.exit(_LONG_READ)


def _pages_in_log(path: str, page_size: int) -> list[int]:
    with FileIO(f"{path}-wal") as log:
        frames = range(_LOG_HEADER_BYTES, os.fstat(log.fileno()).st_size, _FRAME_HEADER_BYTES + page_size)
        return sorted({int.from_bytes(os.pread(log.fileno(), 4, start)) for start in frames} - {0})


def _zero_pages(file: FileIO, page_size: int, numbers: Sequence[int]) -> None:
    if os.fstat(file.fileno()).st_size >= _MOST_PAGES * page_size:
        sys.exit(f"Erased text can be scrubbed only from a file of under {_MOST_PAGES * page_size // 2**30} GB.")
    for done, number in enumerate(numbers, 1):
        offset = (number - 1) * page_size
        page = os.pread(file.fileno(), page_size, offset)
        start, end = _slack_of(page, _FILE_HEADER_BYTES if number == 1 else 0)
        if page[start:end] != (zeros := bytes(end - start)):
            os.pwrite(file.fileno(), zeros, offset + start)
        if done % _PAGES_A_SYNC == 0:
            os.fsync(file.fileno())
    os.fsync(file.fileno())


def _slack_of(page: bytes, header: int) -> tuple[int, int]:
    """From the end of the cell pointers to the first cell. Overflow and free pages have none."""
    if not page or page[header] not in _PAGE_HEADER_BYTES:
        return 0, 0
    cells = int.from_bytes(page[header + 3 : header + 5])
    first_cell = int.from_bytes(page[header + 5 : header + 7]) or 2**16
    start = header + _PAGE_HEADER_BYTES[page[header]] + 2 * cells
    if not start <= first_cell <= len(page):
        sys.exit("The database's file has a damaged page, so it was not scrubbed.")
    return start, first_cell


if __name__ == "__main__":
    try:
        zero_slack(sys.argv[1])
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"The database's files could not be scrubbed: {error}.")
