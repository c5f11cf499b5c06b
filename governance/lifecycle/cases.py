"""Opening review cases, and keeping them in step with their memories."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from governance.access.principals import Principal
from governance.audit.record import event, record
from governance.hashing import keyed_digest
from governance.models import HELD, CaseMemory, CaseStatus, Link, LinkKind, Memory, Queue, ReviewCase, Status
from governance.models.prepared import insert

DUE_HOURS: dict[str, float] = {
    Queue.POISON: 4,
    Queue.APPROVAL: 24,
    Queue.FEEDBACK: 48,
    Queue.CONFLICT: 72,
    Queue.DUPLICATE: 168,
}
QUEUE_OF_HELD: dict[str, str] = {Status.QUARANTINED: Queue.POISON, Status.PENDING: Queue.APPROVAL}
_PAIR_QUEUES = (Queue.CONFLICT, Queue.DUPLICATE)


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
    members = CaseMemory.objects.filter(memory__in=memories).values("case_id")
    cases = list(ReviewCase.objects.filter(id__in=members).order_by("id").prefetch_related("memories"))
    for case in cases:
        if case.status == CaseStatus.OPEN and not _has_question(case):
            set_status(principal, case, CaseStatus.CLOSED, "memory_gone")
        elif case.status == CaseStatus.CLOSED and _has_question(case):
            set_status(principal, case, CaseStatus.OPEN, "memory_back")
    for memory in memories:
        if memory.status in HELD:
            own = [
                case for case in cases if case.queue == QUEUE_OF_HELD[memory.status] and memory in case.memories.all()
            ]
            if own and all(case.status != CaseStatus.OPEN for case in own):
                set_status(principal, own[-1], CaseStatus.OPEN, "memory_back")


def set_status(principal: Principal, case: ReviewCase, status: str, code: str) -> None:
    """Two memories are marked as conflicting exactly while their case is open."""
    case.status = status
    case.save(update_fields=["status"])
    record(principal, "case.reopened" if status == CaseStatus.OPEN else f"case.{status}", case.id, reason=code)
    if case.queue == Queue.CONFLICT:
        first, second = case.memories.all()
        either_way = Q(origin=first, target=second) | Q(origin=second, target=first)
        Link.objects.filter(either_way, kind=LinkKind.CONFLICTS_WITH).delete()
        if status == CaseStatus.OPEN:
            Link.objects.create(tenant_id=case.tenant_id, origin=second, target=first, kind=LinkKind.CONFLICTS_WITH)


def _has_question(case: ReviewCase) -> bool:
    statuses = [memory.status for memory in case.memories.all()]
    if case.queue in _PAIR_QUEUES:
        return all(status == Status.ACTIVE for status in statuses)
    if case.queue == Queue.FEEDBACK:
        return Status.ACTIVE in statuses
    return any(QUEUE_OF_HELD.get(status) == case.queue for status in statuses)
