"""Taking a memory out of use, and putting it back."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal, system
from governance.errors import Invalid
from governance.inputs import Input, Moment, Reason
from governance.lifecycle import states
from governance.lifecycle.jobs import AGAIN, Again, Work
from governance.models import (
    IN_FORCE,
    UNTRUSTED,
    CaseMemory,
    CaseStatus,
    Evidence,
    IncidentMemory,
    Job,
    Memory,
    Queue,
    Status,
    Verdict,
    trust,
)
from governance.review.cases import visible

Kind = Literal["harmful", "stale", "other"]

_SLICE = 25
_SAYS_STALE = re.compile(r"stale|outdated|out.of.date|obsolete|no longer|wrong|incorrect|moved|changed", re.I)
_SAYS_HARMFUL = re.compile(r"harm|poison|malicious|inject|attack|unsafe|phish|fraud|planted|exfiltrat", re.I)


class Reasoned(Input):
    reason: Reason


class Suppression(Reasoned):
    kind: Kind | None = None
    until: Moment | None = None


def suppress(principal: Principal, memory_id: UUID, request: Suppression) -> Memory:
    """Near matches of a harmful memory are held from then on. Those of a stale one are not: they may correct it."""
    memory = changeable(principal, memory_id)
    if request.until and request.until <= timezone.now():
        raise Invalid("until: must be in the future")
    kind = request.kind or kind_from(request.reason, memory.source)
    why = states.Why(kind, request.reason)
    fields = {"suppressed_until": request.until} | lesson_of(kind)
    return states.change(principal, [memory], Status.SUPPRESSED, why, **fields)[0]


def restore(principal: Principal, memory_id: UUID, reason: str) -> Memory:
    return states.restore(principal, changeable(principal, memory_id), states.Why("reviewer_request", reason))


def changeable(principal: Principal, memory_id: UUID) -> Memory:
    principal.require(Can.REVIEW)
    memory = gate.memory(principal, memory_id)
    principal.require_write(memory.scope.name)
    return memory


def kind_from(reason: str, source: str) -> str:
    """For callers that give only a reason."""
    if _SAYS_HARMFUL.search(reason):
        return "harmful"
    if _SAYS_STALE.search(reason):
        return "stale"
    return "harmful" if trust(source) == UNTRUSTED else "other"


def lesson_of(kind: str) -> dict[str, Any]:
    """The fields that teach the screen."""
    return {"verdict": Verdict.HARMFUL} if kind == "harmful" else {}


def blocked_repeats(memory: Memory) -> QuerySet[Evidence]:
    """Writes of the same text that changed nothing because this memory was out of use."""
    return memory.evidence.filter(blocked=True)


def held_lookalikes(principal: Principal, memory: Memory) -> QuerySet[Memory]:
    """Writes that were held for resembling this memory."""
    poison = visible(principal).filter(status__in=CaseStatus.values, queue=Queue.POISON)
    citing = poison.filter(findings__icontains=str(memory.id))
    return Memory.objects.filter(id__in=CaseMemory.objects.filter(case__in=citing).values("memory_id"))


def _lapsed(now: datetime) -> QuerySet[Memory]:
    """An incident that has since matched a memory keeps it out of use past its date."""
    in_an_incident = IncidentMemory.objects.filter(memory=OuterRef("id"), incident__state__in=IN_FORCE)
    return Memory.objects.filter(~Exists(in_an_incident), status=Status.SUPPRESSED, suppressed_until__lte=now)


def _tenants_with_lapsed(now: datetime) -> Iterable[UUID]:
    return _lapsed(now).values_list("tenant_id", flat=True)


@transaction.atomic
def _restore_lapsed(job: Job) -> Again | None:
    lapsed = _lapsed(timezone.now()).filter(tenant=job.tenant)
    ids = [memory.id for memory in states.locked(lapsed[:_SLICE])]
    still_lapsed = lapsed.filter(id__in=ids)  # asked again under the lock
    states.restore_all(system(job.tenant), still_lapsed, states.Why("suppression_ended"))
    return AGAIN if len(ids) == _SLICE else None


WORK = [Work("end_suppressions", "End timed suppressions", _restore_lapsed, due=_tenants_with_lapsed)]
