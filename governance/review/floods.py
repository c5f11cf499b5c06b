"""Grouping near-identical held writes, so that a flood of them is one decision."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import F, Q, QuerySet

from governance.access.principals import Principal
from governance.lifecycle.cases import HELD_QUEUES
from governance.lifecycle.jobs import AGAIN, Again
from governance.models import CaseStatus, Job, Queue, ReviewCase
from governance.review.cases import visible
from governance.review.likeness import VECTOR, embedded_members, unit_vectors

NEAR_IDENTICAL = 0.9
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
    alike = defaultdict(list)
    rows = embedded_members(case_ids).order_by("case_id")
    for case_id, queue, scope_id, source, vector in rows.values_list(
        "case_id", "case__queue", "case__scope_id", "memory__source", VECTOR
    ):
        # An attack is the same in any scope. Whether a write belongs in its scope is asked of each scope.
        alike[queue, source, scope_id if queue == Queue.APPROVAL else None].append((case_id, vector))
    floods = defaultdict(list)
    for group in alike.values():
        ids, vectors = [case_id for case_id, _ in group], unit_vectors([vector for _, vector in group])
        is_first = np.array([case_id not in new for case_id in ids])
        for row in np.flatnonzero(~is_first):
            cosines = (vectors @ vectors[row]) * is_first
            if cosines.max() >= NEAR_IDENTICAL:
                floods[ids[cosines.argmax()]].append(ids[row])
            else:
                is_first[row] = True
    return floods
