"""The numbers on the overview. Each counts the same rows as the list that it leads to."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from governance.access.principals import Principal
from governance.evolution.profiles.decisions import visible_reflections
from governance.lifecycle.cases import HELD_QUEUES
from governance.models import CaseMemory, CaseStatus, Memory, Queue, ReflectionStatus
from governance.review.cases import condition, visible


def waiting_reflections(principal: Principal) -> int:
    """Changes to profiles are approved on their own pages, since they are about no one memory."""
    return visible_reflections(principal).filter(status=ReflectionStatus.PENDING).count()


def open_counts(principal: Principal) -> dict[str, int]:
    counts = visible(principal).filter(status=CaseStatus.OPEN).values_list("queue").annotate(count=Count("*"))
    return dict.fromkeys(Queue.values, 0) | dict(counts)


def queue_summary(principal: Principal) -> list[dict[str, Any]]:
    tallies = {
        "open": Count("*"),
        **{only: Count("id", filter=condition(principal, only)) for only in ("overdue", "mine", "proposed")},
    }
    rows = (
        visible(principal).filter(status=CaseStatus.OPEN).values("queue").annotate(oldest=Min("created_at"), **tallies)
    )
    found = {row["queue"]: dict(row) for row in rows}
    return [found.get(queue) or {"queue": queue, "oldest": None, **dict.fromkeys(tallies, 0)} for queue in Queue.values]


def ever_held(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Those that had to wait for a person, whatever became of them."""
    return memories.filter(id__in=CaseMemory.objects.filter(case__queue__in=HELD_QUEUES).values("memory_id"))


def per_day(rows: QuerySet[Any], starts: Sequence[datetime]) -> list[int]:
    """A query for each day, since an index can count a range without reading a row."""
    return [rows.filter(_on_day(start)).count() for start in starts]


def held_per_day(principal: Principal, starts: Sequence[datetime]) -> list[int]:
    """One pass, starting from the cases, which are far fewer than the memories."""
    members = CaseMemory.objects.filter(case__tenant_id=principal.tenant_id, case__queue__in=HELD_QUEUES)
    held = Memory.objects.filter(principal.read.condition(), id__in=members.values("memory_id"))
    counts = held.aggregate(**{f"day_{at}": Count("id", filter=_on_day(start)) for at, start in enumerate(starts)})
    return list(counts.values())


def _on_day(start: datetime) -> Q:
    return Q(created_at__gte=start, created_at__lt=start + timedelta(days=1))
