"""Opening review cases, and keeping them in step with their memories."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.access.principals import Principal
from governance.audit.record import event, record
from governance.hashing import keyed_digest
from governance.models import CaseMemory, CaseStatus, DecisionState, Link, LinkKind, Memory, Queue, ReviewCase, Status
from governance.models.prepared import insert

DUE_HOURS: dict[str, float] = {
    Queue.POISON: 4,
    Queue.APPROVAL: 24,
    Queue.FEEDBACK: 48,
    Queue.CONFLICT: 72,
    Queue.DUPLICATE: 168,
}
QUEUE_OF_HELD: dict[str, str] = {Status.QUARANTINED: Queue.POISON, Status.PENDING: Queue.APPROVAL}
HELD_QUEUES = (Queue.POISON, Queue.APPROVAL)
PAIR_QUEUES = (Queue.CONFLICT, Queue.DUPLICATE)


def open_case(
    principal: Principal, queue: str, memories: Sequence[Memory], findings: list[dict[str, Any]], *, about: Any = None
) -> ReviewCase:
    """Ask reviewers a question, or return the case that has already asked it.

    A question is its queue, its memories and `about`. A pair is given older first. Call inside a transaction
    that has locked the memories' scopes.
    """
    question = keyed_digest(principal.tenant_id, queue, sorted(memory.id for memory in memories), about)
    if asked := ReviewCase.objects.filter(question=question).first():
        return asked
    hours = principal.policy.due_hours.get(Queue(queue), DUE_HOURS[queue])
    case = ReviewCase(
        tenant_id=principal.tenant_id,
        scope_id=memories[-1].scope_id,
        queue=queue,
        findings=findings,
        rule=findings[0]["rule"] if findings else "",
        compared=queue not in HELD_QUEUES or len(memories) > 1,
        question=question,
        opened_by=principal.ref,
        due_at=timezone.now() + timedelta(hours=hours),
    )
    members = [CaseMemory(case=case, memory=memory) for memory in memories]
    memory_ids = [memory.id for memory in memories]
    insert([case, *members, event(principal, "case.opened", case.id, reason=queue, memories=memory_ids)])
    if queue == Queue.CONFLICT:
        older, newer = memories
        Link.objects.get_or_create(tenant=principal.tenant, origin=newer, target=older, kind=LinkKind.CONFLICTS_WITH)
    return case


def reconcile(principal: Principal, memories: Sequence[Memory]) -> None:
    """After a change of state: close the cases with nothing left to decide, and reopen those of held memories."""
    case_ids = CaseMemory.objects.filter(memory__in=memories).values("case_id")
    cases = list(ReviewCase.objects.filter(id__in=case_ids).order_by("id"))
    statuses = _member_statuses(cases)
    for case in cases:
        if case.status == CaseStatus.OPEN and not _has_question(case, statuses[case.id]):
            set_status(principal, case, CaseStatus.CLOSED, "memory_gone")
        elif case.status == CaseStatus.CLOSED and _has_question(case, statuses[case.id]):
            set_status(principal, case, CaseStatus.OPEN, "memory_back")
    for memory in memories:
        if queue := QUEUE_OF_HELD.get(memory.status):
            own = [case for case in cases if case.queue == queue and memory.id in statuses[case.id]]
            if own and all(case.status != CaseStatus.OPEN for case in own):
                set_status(principal, own[-1], CaseStatus.OPEN, "memory_back")


def reopen(principal: Principal, case: ReviewCase, code: str) -> None:
    """Ask a decided case again, unless its memories have left nothing to ask."""
    status = CaseStatus.OPEN if _has_question(case, _member_statuses([case])[case.id]) else CaseStatus.CLOSED
    if case.status != status:
        set_status(principal, case, status, code)


def set_status(principal: Principal, case: ReviewCase, status: str, code: str, **details: Any) -> None:
    """Two memories are marked as conflicting exactly while their case is open."""
    is_open = status == CaseStatus.OPEN
    if is_open:  # whatever was decided no longer stands
        case.decisions.filter(state=DecisionState.APPLIED).update(state=DecisionState.UNDONE, undone_by=principal.ref)
    case.status, case.settled_at = status, None if is_open else timezone.now()
    case.claimed_by, case.claimed_until = "", None
    case.save(update_fields=["status", "settled_at", "claimed_by", "claimed_until"])
    record(principal, "case.reopened" if is_open else f"case.{status}", case.id, reason=code, **details)
    if case.queue == Queue.CONFLICT:
        pair = list(case.memories.order_by("observed_at", "id").values_list("id", flat=True))
        Link.objects.filter(origin__in=pair, target__in=pair, kind=LinkKind.CONFLICTS_WITH).delete()
        if is_open:
            older, newer = pair
            Link.objects.create(
                tenant_id=case.tenant_id, origin_id=newer, target_id=older, kind=LinkKind.CONFLICTS_WITH
            )


def _member_statuses(cases: Sequence[ReviewCase]) -> dict[UUID, dict[UUID, str]]:
    statuses: dict[UUID, dict[UUID, str]] = defaultdict(dict)
    members = CaseMemory.objects.filter(case__in=cases).values_list("case_id", "memory_id", "memory__status")
    for case_id, memory_id, status in members:
        statuses[case_id][memory_id] = status
    return statuses


def _has_question(case: ReviewCase, members: Mapping[UUID, str]) -> bool:
    statuses = list(members.values())
    if case.queue in PAIR_QUEUES:
        return statuses == [Status.ACTIVE, Status.ACTIVE]
    if case.queue == Queue.FEEDBACK:
        return Status.ACTIVE in statuses
    return any(QUEUE_OF_HELD.get(status) == case.queue for status in statuses)
