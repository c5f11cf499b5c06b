"""How the queues are being worked, and a look at what the screen let through."""

import random
from collections import defaultdict
from datetime import datetime
from statistics import median
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.lifecycle.cases import HELD_QUEUES
from governance.models import CaseMemory, CaseStatus, Memory, Queue, Status
from governance.review.cases import condition, visible

SAMPLE_SIZE = 10
TIMED_CASES = 500
_POOL = 2_000


def queue_report(principal: Principal, since: datetime) -> list[dict[str, Any]]:
    """For each queue, the cases settled since then. Times are in seconds, of the latest TIMED_CASES decided."""
    settled = visible(principal).filter(status__in=(CaseStatus.DECIDED, CaseStatus.CLOSED), settled_at__gte=since)
    tallies = {
        "decided": Count("id", filter=Q(status=CaseStatus.DECIDED)),
        "closed": Count("id", filter=Q(status=CaseStatus.CLOSED)),
        "late": Count("id", filter=condition(principal, "late")),
        "own_write": Count("id", filter=condition(principal, "own_write", since)),
    }
    counts: dict[str, dict[str, Any]] = defaultdict(lambda: dict.fromkeys(tallies, 0))
    counts |= {row["queue"]: dict(row) for row in settled.values("queue").annotate(**tallies)}
    taken_back = visible(principal).filter(condition(principal, "overturned", since))
    overturned = dict(taken_back.values_list("queue").annotate(Count("id")))
    report = []
    for queue in Queue.values:
        latest = settled.filter(queue=queue, status=CaseStatus.DECIDED).order_by("-settled_at")[:TIMED_CASES]
        waits = sorted(
            (end - start).total_seconds() for start, end in latest.values_list("created_at", "settled_at") if end
        )
        times = {
            "median_seconds": median(waits) if waits else None,
            "p90_seconds": waits[int(len(waits) * 0.9)] if waits else None,
        }
        report.append(counts[queue] | times | {"queue": queue, "overturned": overturned.get(queue, 0)})
    return report


def spot_check(principal: Principal, since: datetime) -> list[Memory]:
    """A fresh random sample of the period's latest writes that are in use and that no person had to pass."""
    principal.require(Can.REVIEW)
    written = gate.memories(principal).filter(created_at__gte=since).order_by("-created_at")
    pool = list(written.values_list("id", flat=True)[:_POOL])
    random.shuffle(pool)
    was_held = CaseMemory.objects.filter(memory=OuterRef("id"), case__queue__in=HELD_QUEUES)
    sample: list[Memory] = []
    for start in range(0, len(pool), 5 * SAMPLE_SIZE):
        drawn = Memory.objects.filter(id__in=pool[start : start + 5 * SAMPLE_SIZE], status=Status.ACTIVE)
        sample += drawn.filter(~Exists(was_held)).select_related("scope").order_by("?")[:SAMPLE_SIZE]
        if len(sample) >= SAMPLE_SIZE:
            break
    return sample[:SAMPLE_SIZE]
