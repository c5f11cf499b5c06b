"""Moving a memory to another scope."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from governance.access import gate
from governance.access.grants import ScopeName, kind_of
from governance.access.principals import Can, Principal
from governance.access.scopes import open_scopes
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.formation.drafts import Draft
from governance.formation.successors import derived_from, draft_successor, save_successor
from governance.inputs import Input, Reason, parse
from governance.lifecycle import states
from governance.lifecycle.cases import open_case
from governance.models import Memory, Queue, ScopeKind, Status
from governance.review.claims import comment

PROPOSED_MOVE = "proposed_move"
_GUARDED = "scope_needs_approval"
_ABOUT_THE_SCOPE = {_GUARDED, "working_in_shared_scope", "personal_in_shared_scope"}


class Destination(Input):
    scope: ScopeName
    reason: Reason


@dataclass(frozen=True)
class Move:
    original: Memory
    draft: Draft


def width(scope: str) -> int:
    return ScopeKind.values.index(kind_of(scope))


def move(principal: Principal, memory_id: UUID, scope: str, reason: str) -> Memory:
    """The memory in its new scope. If that is wider or guarded, it is `pending` and the original stays in use."""
    principal.require(Can.REVIEW)
    parse(Destination, {"scope": scope, "reason": reason})
    planned = plan_move(principal, gate.memory(principal, memory_id), scope)
    return save_move(principal, planned, states.Why("moved", reason, planned.draft.memory.id))


def plan_move(principal: Principal, original: Memory, scope: str) -> Move:
    """Runs models, so not inside a transaction."""
    principal.require_write(original.scope.name)
    principal.require_read(scope)
    if scope == original.scope.name:
        raise Invalid("scope: the memory is in that scope already")
    _require_active(original)
    draft = draft_successor(principal, [original], original.text, scope)
    draft.links += derived_from([original])
    draft.memory.feedback_score = original.feedback_score
    widening = width(scope) - width(original.scope.name)
    objections = {finding["rule"] for finding in draft.findings} & _ABOUT_THE_SCOPE
    if widening > 0 or (widening == 0 and objections) or _GUARDED in objections:
        draft.memory.status = Status.PENDING
        draft.findings = [{"rule": PROPOSED_MOVE, "from": str(original.id)}, *draft.findings]
        draft.opens_case = False
    else:
        draft.memory.status, draft.findings = Status.ACTIVE, []
    return Move(original, draft)


@transaction.atomic
def save_move(principal: Principal, planned: Move, why: states.Why) -> Memory:
    draft = planned.draft
    open_scopes(principal.tenant, [planned.original.scope.name, draft.scope])
    (original,) = states.locked([planned.original])
    _require_active(original)
    moved = save_successor(principal, draft, why).memory
    if moved.status == Status.PENDING:
        case = open_case(principal, Queue.APPROVAL, [original, moved], draft.findings)
        comment(principal, case, why.reason)
    else:
        complete_move(principal, original, moved, why)
    return moved


def complete_move(principal: Principal, original: Memory, moved: Memory, why: states.Why) -> None:
    _require_active(original)
    states.change(principal, [original], Status.REPLACED, why, superseded_by_id=moved.id)
    record(principal, "memory.moved", original.id, into=moved.id, scope=moved.scope_id)


def _require_active(original: Memory) -> None:
    if original.status != Status.ACTIVE:
        raise Conflict(f"The memory to move is {original.status}. Only an active one can be moved.")
