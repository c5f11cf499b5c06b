"""Going through all of a tenant's rows, in linear time and without starving other writers."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

from governance.models import Decision, Evidence, Feedback, Recall

RowT = TypeVar("RowT", bound=Model)
T = TypeVar("T")
Place = list[str]  # a row's id and time, as JSON can hold them

# In order of id, each page of these would sort all that the tenant has.
_INDEXED_BY_TIME = (Recall, Evidence, Feedback, Decision)
_ROWS_A_DELETE = 100


def place_of(row: Any) -> Place:
    return [str(row.id), row.created_at.isoformat()]


def page_after(rows: QuerySet[RowT], place: Place | None, size: int) -> list[RowT]:
    if rows.model not in _INDEXED_BY_TIME:
        later = rows.filter(id__gt=place[0]) if place else rows
        return list(later.order_by("id")[:size])
    later = rows.filter(created_at__gte=place[1]).exclude(created_at=place[1], id__lte=place[0]) if place else rows
    return list(later.order_by("created_at", "id")[:size])


def sweep(rows: QuerySet[RowT], *fields: str, size: int = 500) -> Iterator[list[RowT]]:
    """Pages of rows with these fields."""
    place = None
    while page := page_after(rows.only("created_at", *fields), place, size):
        place = place_of(page[-1])
        yield page


def to_delete(rows: QuerySet[RowT]) -> Iterator[QuerySet[RowT]]:
    """A few at a time. The caller must delete each lot before it asks for the next."""
    lots = iter(lambda: list(rows.values_list("pk", flat=True)[:_ROWS_A_DELETE]), [])
    return (rows.filter(pk__in=ids) for ids in paced(lots))


def paced(steps: Iterable[T]) -> Iterator[T]:
    """Rest after each step for as long as it took. SQLite has no queue: a writer looks again now and then."""
    rest = 0.0
    for step in steps:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(rest)
        started = time.monotonic()
        yield step
        rest = time.monotonic() - started
