"""What each action does to a case's memories.

An action first checks what it was given and runs any models. It returns the change itself, which `decisions` makes
inside its transaction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.utils import timezone
from pydantic import Field

from governance.access.grants import ScopeName, check_scope
from governance.access.principals import Principal
from governance.errors import Conflict, Invalid
from governance.evolution import merging
from governance.formation.inputs import PastMoment
from governance.formation.successors import derived_from, draft_successor, save_successor
from governance.inputs import Input, Text
from governance.lifecycle import states
from governance.lifecycle.cases import QUEUE_OF_HELD
from governance.models import Memory, Queue, ReviewCase, Status, Verdict
from governance.review import moves
from governance.review.cases import finding_of

Change = Callable[[states.Why], object]
Droppable = Literal["tags", "metadata", "facts", "speaker"]

_EMPTY: dict[str, Any] = {"tags": [], "metadata": {}, "facts": [], "speaker": None}


class Options(Input):
    text: Text | None = Field(default=None, description="approve: an edit to approve instead. merge: the merged text.")
    without: list[Droppable] | None = Field(
        default=None, description="approve: fields that the approved version drops."
    )
    memory_id: UUID | None = Field(default=None, description="rescope: the memory to move. By default the newer.")
    scope: ScopeName | None = Field(
        default=None, description="rescope: where to. By default its end user's or agent's scope."
    )
    memory_ids: list[UUID] | None = Field(
        default=None, min_length=1, description="suppress, end: only these of the case."
    )
    at: PastMoment | None = Field(default=None, description="end: when it stopped being true.")


@dataclass(frozen=True)
class Request:
    principal: Principal
    case: ReviewCase
    members: list[Memory]  # oldest first
    options: Options

    @property
    def held(self) -> list[Memory]:
        return [memory for memory in self.members if QUEUE_OF_HELD.get(memory.status) == self.case.queue]

    @property
    def chosen(self) -> list[Memory]:
        """The active memories, or those of them that the reviewer named."""
        active = {memory.id: memory for memory in self.members if memory.status == Status.ACTIVE}
        wanted = self.options.memory_ids or list(active)
        if not set(wanted) <= set(active):
            raise Invalid("memory_ids: must be active memories of this case")
        return [active[memory_id] for memory_id in dict.fromkeys(wanted)]


def _approve(request: Request) -> Change:
    principal, held, options = request.principal, request.held, request.options
    moved_from = finding_of(request.case, moves.PROPOSED_MOVE).get("from")
    originals = [memory for memory in request.members if str(memory.id) == moved_from]
    is_edit = options.without or (options.text and [options.text] != [memory.text for memory in held])
    save_edit = _edit(request, originals) if is_edit else None
    taught = {"verdict": Verdict.APPROVED} if request.case.queue == Queue.POISON else {}

    def change(why: states.Why) -> None:
        approved = [save_edit(why)] if save_edit else states.change(principal, held, Status.ACTIVE, why, **taught)
        for original in originals:
            moves.complete_move(principal, original, approved[0], why)

    return change


def _edit(request: Request, originals: list[Memory]) -> Callable[[states.Why], Memory]:
    principal, options = request.principal, request.options
    if len(request.held) != 1:
        raise Conflict("Only a case with one held memory can be edited.")
    (held,) = request.held
    fields = {name: _EMPTY[name] for name in options.without or ()}
    draft = draft_successor(principal, [held], options.text or held.text, held.scope.name, replaces=held.id, **fields)
    draft.links += derived_from(originals)
    draft.approve()

    def save_edit(why: states.Why) -> Memory:
        # The held write may itself be an edit, whose earlier version is still in use.
        states.retire_earlier_versions(principal, draft.memory, why)
        return save_successor(principal, draft, why).memory

    return save_edit


def _reject(request: Request) -> Change:
    taught = {"verdict": Verdict.HARMFUL} if request.case.queue == Queue.POISON else {}
    return lambda why: states.change(request.principal, request.held, Status.REJECTED, why, **taught)


def _keep(request: Request) -> Change:
    return lambda why: None


def _keep_newer(request: Request) -> Change:
    older, newer = request.members
    at = min(newer.valid_from, older.expires_at or newer.valid_from)
    if older.valid_from > timezone.now() and at <= older.valid_from:  # it has yet to begin, and now never will
        return lambda why: states.change(request.principal, [older], Status.SUPPRESSED, why)
    return lambda why: states.end(request.principal, older, why, at=at, successor=newer)


def _keep_older(request: Request) -> Change:
    """The newer one was never true, so it is not kept for questions about the past either."""
    return lambda why: states.change(request.principal, request.members[1:], Status.SUPPRESSED, why)


def merged_text(queue: str, pair: list[Memory]) -> str:
    """What a merge says unless the reviewer words it."""
    older, newer = pair
    if queue == Queue.CONFLICT:
        return f"{newer.text} (Stated earlier, on {older.observed_at:%Y-%m-%d}: {older.text})"
    # The reviewer has found that they say the same, so one that adds no word to the other can go.
    shorter, longer = sorted(pair, key=lambda memory: len(memory.text))
    adds_nothing = _words(shorter.text) < _words(longer.text)
    return longer.text if adds_nothing else merging.fullest_text(pair)


def _words(text: str) -> set[str]:
    return {word.strip(".,;:!") for word in text.casefold().split()}


def _merge(request: Request) -> Change:
    text = request.options.text or merged_text(request.case.queue, request.members)
    planned = merging.plan_merge(request.principal, request.members, text)
    return lambda why: merging.save_merge(request.principal, planned, why)


def own_scope(memory: Memory) -> str | None:
    """The scope of the end user or agent that it was written for, if that is narrower than where it is."""
    actor = memory.evidence.order_by("id").values_list("actor", flat=True).first() or {}
    for kind, name in (("user", actor.get("end_user")), ("agent", actor.get("agent"))):
        if name and moves.width(kind) < moves.width(memory.scope.name):
            try:
                return check_scope(f"{kind}:{name}")
            except ValueError:
                continue
    return None


def _rescope(request: Request) -> Change:
    options = request.options
    by_id = {memory.id: memory for memory in request.members}
    memory = by_id.get(options.memory_id) if options.memory_id else request.members[-1]
    if memory is None:
        raise Invalid("memory_id: must be one of the case's two memories")
    scope = options.scope or own_scope(memory)
    if scope is None:
        raise Invalid("scope: required, since the write names no end user or agent with a narrower scope")
    if scope in {each.scope.name for each in request.members}:
        raise Invalid("scope: must differ from the scopes of both memories")
    planned = moves.plan_move(request.principal, memory, scope)
    return lambda why: moves.save_move(request.principal, planned, why)


def _suppress(request: Request) -> Change:
    chosen = request.chosen
    is_harmful = finding_of(request.case, "reported_harmful") or finding_of(request.case, "flagged_harmful")
    taught = {"verdict": Verdict.HARMFUL} if is_harmful else {}
    return lambda why: states.change(request.principal, chosen, Status.SUPPRESSED, why, **taught)


def ended_at(case: ReviewCase) -> datetime | None:
    known = finding_of(case, "rests_on_ended_fact").get("ended_at")
    return datetime.fromisoformat(known) if known else None


def _end(request: Request) -> Change:
    chosen, at = request.chosen, request.options.at or ended_at(request.case) or timezone.now()
    if any(memory.valid_from > timezone.now() for memory in chosen):
        raise Conflict("A memory that has yet to begin cannot end. Suppress it instead.")
    return lambda why: [states.end(request.principal, memory, why, at=min(at, timezone.now())) for memory in chosen]


@dataclass(frozen=True)
class Action:
    label: str
    key: str
    plan: Callable[[Request], Change]
    takes: tuple[str, ...] = ()


ACTIONS = {
    "approve": Action("Approve", "a", _approve, ("text", "without")),
    "reject": Action("Reject", "r", _reject),
    "keep_newer": Action("Keep newer", "n", _keep_newer),
    "keep_older": Action("Keep older", "o", _keep_older),
    "keep_both": Action("Keep both", "b", _keep),
    "merge": Action("Merge", "m", _merge, ("text",)),
    "rescope": Action("Move one", "v", _rescope, ("memory_id", "scope")),
    "suppress": Action("Suppress", "s", _suppress, ("memory_ids",)),
    "keep": Action("Keep", "p", _keep),
    "end": Action("No longer true", "d", _end, ("memory_ids", "at")),
}
ACTIONS_OF: dict[str, tuple[str, ...]] = {
    Queue.POISON: ("reject", "approve"),
    Queue.APPROVAL: ("approve", "reject"),
    Queue.CONFLICT: ("keep_newer", "keep_older", "keep_both", "merge", "rescope"),
    Queue.DUPLICATE: ("merge", "keep_both"),
    Queue.FEEDBACK: ("suppress", "keep", "end"),
}


def check_action(queue: str, action: str, options: Options) -> None:
    if action not in ACTIONS_OF[queue]:
        raise Invalid(f"action: in the {queue} queue, must be one of {', '.join(ACTIONS_OF[queue])}")
    for name in options.model_dump(exclude_none=True):
        if name not in ACTIONS[action].takes:
            raise Invalid(f"{name}: not used by the action {action}")
