"""Going through many rows without keeping a cursor or a transaction open."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

RowT = TypeVar("RowT", bound=Model)
T = TypeVar("T")

IN_LIST = 500  # ids in one query


def pages(rows: QuerySet[RowT], size: int = 500) -> Iterator[list[RowT]]:
    """In order of id. The caller may change or delete the rows of each page."""
    after: dict[str, Any] = {}
    while page := list(rows.filter(**after).order_by("pk")[:size]):
        after = {"pk__gt": page[-1].pk}
        yield page


def slices(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
