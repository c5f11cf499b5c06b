"""A reviewer's own doubts, put in the queues like any other case."""

from typing import Literal
from uuid import UUID

from django.db import transaction
from pydantic import Field
from uuid_utils.compat import uuid7

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.errors import Conflict, Invalid
from governance.inference.names import DEFAULT_MODEL
from governance.inputs import Input, Reason
from governance.lifecycle import states
from governance.lifecycle.cases import PAIR_QUEUES, open_case
from governance.models import CaseStatus, Memory, Queue, ReviewCase, ScopeKind, Status
from governance.review.cases import visible
from governance.review.claims import comment
from governance.storage.stores import store

_PARTNERS = 6
_QUEUES = {
    "conflict": Queue.CONFLICT,
    "duplicate": Queue.DUPLICATE,
    "doubtful": Queue.FEEDBACK,
    "harmful": Queue.FEEDBACK,
}


class Flag(Input):
    kind: Literal["conflict", "duplicate", "doubtful", "harmful"]
    memory_ids: list[UUID] = Field(min_length=1, max_length=2, description="Two for a conflict or duplicate, else one.")
    reason: Reason


@transaction.atomic
def flag(principal: Principal, given: Flag) -> ReviewCase:
    """If the same question is open already, the reason is added to that case."""
    principal.require(Can.REVIEW)
    queue = _QUEUES[given.kind]
    memories = states.locked([gate.memory(principal, memory_id) for memory_id in given.memory_ids])
    memories.sort(key=lambda memory: (memory.observed_at, memory.id))
    _check(principal, queue, memories)
    rule = f"flagged_{given.kind}"
    asked = visible(principal).filter(queue=queue, status=CaseStatus.OPEN)
    for memory in memories:
        asked = asked.filter(members__memory=memory)
    case = (asked if queue in PAIR_QUEUES else asked.filter(rule=rule)).first()
    if case is None and queue in PAIR_QUEUES:  # the worker's own question, so that it does not ask it again
        case = open_case(principal, queue, memories, [{"rule": rule}])
    if case is None or case.status != CaseStatus.OPEN:
        case = open_case(principal, queue, memories, [{"rule": rule}], about=uuid7())
    comment(principal, case, given.reason)
    return case


def possible_partners(principal: Principal, memory: Memory, words: str = "") -> list[Memory]:
    """Active memories that this one could be flagged with: those that have the words, or else its nearest."""
    scopes = gate.scopes(principal).filter(name__in=(memory.scope.name, ScopeKind.ORG))
    active = gate.memories(principal).filter(status=Status.ACTIVE).exclude(id=memory.id).select_related("scope")
    if words.strip():
        found = store().containing(active.filter(scope__in=scopes), redact(principal.tenant, words))
        return list(found.order_by("-id")[:_PARTNERS])
    cosines: dict[str, float] = {}
    for vector in memory.embeddings.filter(model=DEFAULT_MODEL).values_list("vector", flat=True):
        for scope in scopes:
            cosines |= store().nearest(scope, bytes(vector), memory.type, _PARTNERS + 1)
    nearest = Memory.objects.filter(id__in=cosines, status=Status.ACTIVE).exclude(id=memory.id).select_related("scope")
    return sorted(nearest, key=lambda each: -cosines[str(each.id)])[:_PARTNERS]


def _check(principal: Principal, queue: str, memories: list[Memory]) -> None:
    if len(memories) != (2 if queue in PAIR_QUEUES else 1):
        raise Invalid("memory_ids: a conflict or duplicate takes two different memories, and a doubt takes one")
    for memory in memories:
        principal.require_write(memory.scope.name)
        if memory.status != Status.ACTIVE:
            raise Conflict(f"A memory that is {memory.status} cannot be flagged.")
    scopes = {memory.scope.name for memory in memories}
    if len(scopes) > 1 and (queue == Queue.DUPLICATE or ScopeKind.ORG not in scopes):
        raise Invalid("memory_ids: must be in the same scope, though a conflict may also be with a memory in org")
