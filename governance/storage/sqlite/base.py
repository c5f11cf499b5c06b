"""SQLite makes a waiting writer sleep and look again, ever longer, so under load some starve. Threads queue here."""

import sqlite3
import threading
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_write_lock = threading.Lock()


def _busy() -> sqlite3.OperationalError:
    """As SQLite would raise it, so that the log gives the same code."""
    error = sqlite3.OperationalError()
    error.sqlite_errorname = "SQLITE_BUSY"
    return error


class DatabaseWrapper(base.DatabaseWrapper):
    _has_write_lock = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _write_lock.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked") from _busy()
        self._has_write_lock = True
        self.clean_savepoints()  # or their ever new names fill each connection's cache of statements
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release()
            raise

    def _set_autocommit(self, autocommit: bool) -> Any:
        """`atomic` turns autocommit back on after its commit or rollback."""
        if autocommit:
            self._release()
        return super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> Any:
        self._release()
        return super()._close()  # type: ignore[misc]

    def _release(self) -> None:
        if self._has_write_lock:
            self._has_write_lock = False
            _write_lock.release()
