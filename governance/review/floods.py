"""Grouping near-identical held writes, so that a flood of them is one decision."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from heapq import nsmallest
from uuid import UUID
from zlib import crc32

import regex
from django.db import transaction
from django.db.models import F, Q, QuerySet

from governance.access.principals import Principal
from governance.lifecycle.cases import HELD_QUEUES
from governance.lifecycle.jobs import AGAIN, Again
from governance.models import CaseMemory, CaseStatus, Job, Queue, ReviewCase
from governance.review.cases import visible

SHARED_WORDS = 0.75
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_SKETCH = 128
_SLICE = 200
_RECENT = 1_000  # how many earlier writes a new one is compared with


def others_in_flood(principal: Principal, case: ReviewCase) -> QuerySet[ReviewCase]:
    """The open cases that one decision can settle together with this one."""
    cases = visible(principal).filter(flood=case.flood, status=CaseStatus.OPEN).exclude(id=case.id)
    return cases if case.flood else cases.none()


def tenants_with_new_holds(now: datetime) -> Iterable[UUID]:
    return ReviewCase.objects.filter(compared__in=[False]).values_list("tenant_id", flat=True).distinct()


def group_floods(job: Job) -> Again | None:
    cases = ReviewCase.objects.filter(tenant_id=job.tenant_id)
    new = list(cases.filter(compared__in=[False]).order_by("id").values_list("id", flat=True)[:_SLICE])
    waiting = cases.filter(status=CaseStatus.OPEN, queue__in=HELD_QUEUES).exclude(
        rule__in=("imported", "proposed_move")
    )
    firsts = waiting.filter(Q(flood=None) | Q(flood=F("id")), compared=True).order_by("-id")
    candidates = [
        *firsts.values_list("id", flat=True)[:_RECENT],
        *waiting.filter(id__in=new).values_list("id", flat=True),
    ]
    floods = _floods(candidates, set(new))
    with transaction.atomic():
        for first, followers in floods.items():
            ReviewCase.objects.filter(id__in=[first, *followers]).update(flood=first)
        ReviewCase.objects.filter(id__in=new).update(compared=True)
    return AGAIN if len(new) == _SLICE else None


def _floods(case_ids: list[UUID], new: set[UUID]) -> dict[UUID, list[UUID]]:
    """A write is compared with the first of each flood only, so a flood cannot drift from what the reviewer sees."""
    firsts: dict[tuple[object, ...], list[tuple[UUID, set[int]]]] = defaultdict(list)
    floods = defaultdict(list)
    members = CaseMemory.objects.filter(case__in=case_ids).order_by("-case__compared", "case_id")
    about_case = ("case_id", "case__queue", "case__scope_id", "case__findings")
    about_memory = ("memory__source", "memory__text", "memory__tags", "memory__metadata")
    for case_id, queue, scope_id, findings, source, text, tags, metadata in members.values_list(
        *about_case, *about_memory
    ):
        flagged = frozenset(finding.get("field", "text") for finding in findings)
        # An attack is the same in any scope. Whether a write belongs in its scope is asked of each scope.
        earlier = firsts[queue, source, flagged, scope_id if queue == Queue.APPROVAL else None]
        words = _sketch(text if flagged <= {"text"} else f"{text} {tags} {metadata}")
        matches = (first for first, theirs in earlier if _shared(words, theirs) >= SHARED_WORDS)
        if case_id in new and (first := next(matches, None)):
            floods[first].append(case_id)
        else:
            earlier.append((case_id, words))
    return floods


def _sketch(text: str) -> set[int]:
    """Words, not vectors: one changed noun moves a vector a long way. Of a long text, a fair sample of them."""
    return set(nsmallest(_SKETCH, {crc32(word.encode()) for word in _WORD.findall(text.casefold())}))


def _shared(first: set[int], second: set[int]) -> float:
    return len(first & second) / (len(first | second) or 1)
