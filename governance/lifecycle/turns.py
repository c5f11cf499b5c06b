"""Sharing a web process between tenants. Long requests take turns, so that short ones always find a thread."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from uuid import UUID

from django.db import connection

from governance.errors import RateLimited

# Of one tenant, and of all. The web server has more threads than may queue, and more connections than may run.
MOST_RUNNING, MOST_RUNNING_IN_ALL = 2, 6
MOST_QUEUED, MOST_QUEUED_IN_ALL = 64, 96
LONGEST_WAIT_SECONDS = 120.0

_changed = threading.Condition()
_queued: Counter[UUID] = Counter()  # running ones included
_running: Counter[UUID] = Counter()


class OfATenant(Protocol):
    @property
    def tenant_id(self) -> UUID: ...


@contextmanager
def long_turn(asker: OfATenant, patience: float = LONGEST_WAIT_SECONDS) -> Iterator[None]:
    """Enter it outside any transaction, and not from inside another turn."""
    tenant = asker.tenant_id

    def is_our_turn() -> bool:
        return _running[tenant] < MOST_RUNNING and _running.total() < MOST_RUNNING_IN_ALL

    with _changed:
        if _queued[tenant] >= MOST_QUEUED or _queued.total() >= MOST_QUEUED_IN_ALL:
            raise RateLimited(f"Too many long requests are waiting; a tenant may have {MOST_QUEUED}. Try again soon.")
        _queued[tenant] += 1
        if not is_our_turn():
            connection.close()  # gives it back to the pool
        if not _changed.wait_for(is_our_turn, min(patience, LONGEST_WAIT_SECONDS)):
            _queued[tenant] -= 1
            raise RateLimited("Earlier long requests are still running. Try again soon.")
        _running[tenant] += 1
    try:
        yield
    finally:
        with _changed:
            _queued[tenant] -= 1
            _running[tenant] -= 1
            _changed.notify_all()
