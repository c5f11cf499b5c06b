"""A reviewer's direct promotion of a memory, and taking back a promotion, a move or an edit."""

from typing import Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from uuid_utils.compat import uuid7

from governance.access import gate
from governance.access.principals import Principal
from governance.errors import Conflict
from governance.evolution.promotion import promote
from governance.lifecycle import states
from governance.models import Decision, Memory, MemoryType, Transition
from governance.review.suppression import Reasoned, changeable


class Promotion(Reasoned):
    type: Literal["semantic", "procedural"] = "semantic"


def promote_by_hand(principal: Principal, memory_id: UUID, request: Promotion) -> Memory:
    why = states.Why("promoted", request.reason, uuid7())
    return promote(principal, changeable(principal, memory_id), why, MemoryType(request.type))


def last_adjustment(memory: Memory) -> Transition | None:
    """Its latest promotion, move or edit, if nothing has happened since. A case's decision is undone on the case."""
    adjusting = Q(code__in=("promoted", "moved"), cause__isnull=False) | Q(code="created", cause=memory.id)
    decided = Exists(Decision.objects.filter(id=OuterRef("cause")))
    step = memory.transitions.filter(adjusting, ~decided, undone=False).order_by("id").last()
    return step if step and states.stands(step.after, memory.status) else None


@transaction.atomic
def undo_adjustment(principal: Principal, memory_id: UUID, reason: str) -> Memory:
    (memory,) = states.locked([changeable(principal, memory_id)])
    adjustment = last_adjustment(memory)
    if adjustment is None or adjustment.cause is None:
        raise Conflict("This memory has no promotion, move or edit that can be undone.")
    for step in Transition.objects.filter(cause=adjustment.cause, undone=False):
        (other,) = states.locked([changeable(principal, step.memory_id)])
        if not states.stands(step.after, other.status):
            raise Conflict(f"That cannot be undone: the other memory that it changed is now {other.status}.")
    states.undo(principal, adjustment.cause, states.Why("reviewer_request", reason))
    return gate.memory(principal, memory_id)
