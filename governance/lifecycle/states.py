"""The state machine. Every change of a memory's status goes through `change`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import Principal
from governance.access.redacting import redact
from governance.access.scopes import lock_scopes
from governance.audit.record import event
from governance.errors import Conflict
from governance.lifecycle import cases, timeline, versions
from governance.lifecycle.posts import post_changed
from governance.lifecycle.verdicts import announce_verdict
from governance.models import (
    ABSORBING,
    ENDED,
    HELD,
    LASTING,
    ONCE_TRUE,
    Memory,
    Queue,
    Scope,
    Status,
    Transition,
    Verdict,
)
from governance.models.prepared import insert, prepared, update

_NEXT: dict[str, tuple[str, ...]] = {
    Status.ACTIVE: (*ENDED, Status.QUARANTINED, Status.SUPPRESSED, Status.REPLACED, Status.FORGOTTEN),
    Status.SUPERSEDED: (*ONCE_TRUE, Status.SUPPRESSED, Status.FORGOTTEN),
    Status.EXPIRED: (*ONCE_TRUE, Status.SUPPRESSED, Status.FORGOTTEN),
    Status.QUARANTINED: (Status.ACTIVE, Status.REJECTED, Status.SUPPRESSED, Status.REPLACED),
    Status.PENDING: (Status.ACTIVE, Status.REJECTED, Status.SUPPRESSED, Status.REPLACED),
}
_RESTORABLE = (Status.SUPPRESSED, Status.REJECTED, Status.FORGOTTEN)


@dataclass(frozen=True)
class Why:
    code: str  # goes into the audit event
    reason: str = ""  # free text; redacted, and kept where erasure can reach it
    cause: UUID | None = None  # the decision, incident or job that `undo` is later given


def locked(memories: Iterable[Memory]) -> list[Memory]:
    """These memories as they are now, with their scopes locked and `revision` set for saving."""
    given = list(memories)
    if not given:
        return []
    revisions = lock_scopes(Scope(id=scope_id) for scope_id in {memory.scope_id for memory in given})
    fresh = Memory.objects.select_related("scope", "episode").in_bulk([memory.id for memory in given])
    for memory in fresh.values():
        memory.revision = revisions[memory.scope_id]
    return [fresh[memory_id] for memory_id in dict.fromkeys(memory.id for memory in given)]


@transaction.atomic
def change(principal: Principal, memories: Iterable[Memory], to: str, why: Why, **fields: Any) -> list[Memory]:
    """Move memories to a state, setting other fields with it; all of them or, raising Conflict, none.

    The caller has checked the principal's right to do so. Any state but `erased` itself may lead to `erased`.
    """
    changed = locked(memories)
    for memory in changed:
        erasing = to == Status.ERASED and memory.status != Status.ERASED
        if not erasing and to not in _NEXT.get(memory.status, ()):
            raise Conflict(f"A memory that is {memory.status} cannot become {to}.")
    for memory in changed:
        _step(principal, memory, to, why, fields)
    displaced = versions.displaced_by(changed) if to in (Status.SUPPRESSED, Status.REJECTED) else ()
    revived = [back for edit, earlier in displaced for back in _roll_back(principal, edit, earlier, why)]
    _follow_up(principal, changed + revived)
    return changed


@transaction.atomic
def amend(principal: Principal, memory: Memory, why: Why, **fields: Any) -> Memory:
    """Set fields such as `type` or `expires_at` so that it can be undone. The status follows the dates."""
    (memory,) = locked([memory])
    if memory.status not in ONCE_TRUE:
        raise Conflict(f"A memory that is {memory.status} cannot be changed.")
    _step(principal, memory, memory.status, why, fields)
    _follow_up(principal, [memory])
    return memory


def end(principal: Principal, memory: Memory, why: Why, *, at: datetime, successor: Memory | None = None) -> Memory:
    """Record that a memory stopped being true."""
    fields = {"superseded_by_id": successor.id} if successor else {}
    return amend(principal, memory, why, expires_at=max(at, memory.valid_from), **fields)


def restore(principal: Principal, memory: Memory, why: Why) -> Memory:
    return restore_all(principal, [memory], why)[0]


@transaction.atomic
def restore_all(principal: Principal, memories: Iterable[Memory], why: Why) -> list[Memory]:
    """Return suppressed, rejected or forgotten memories to the states that they had before."""
    restored = locked(memories)
    steps = Transition.objects.filter(memory__in=restored, undone=False).order_by("created_at", "id")
    entered = {(step.memory_id, step.after): step for step in steps}
    for memory in restored:
        if memory.status not in _RESTORABLE:
            raise Conflict(f"A memory that is {memory.status} cannot be restored.")
        if (memory.id, memory.status) not in entered:
            raise Conflict("This memory has no earlier state.")
        _take_back(principal, memory, entered[memory.id, memory.status], why)
    _follow_up(principal, restored)
    return restored


@transaction.atomic
def undo(principal: Principal, cause: UUID, why: Why) -> list[Memory]:
    """Take back what one cause did. A memory that has since been moved elsewhere is left as it is."""
    steps = list(
        Transition.objects.filter(tenant=principal.tenant, cause=cause, undone=False)
        .select_related("memory")
        .order_by("-created_at", "-id")
    )
    memories = {memory.id: memory for memory in locked(step.memory for step in steps)}
    changed = {}
    for step in steps:
        memory = memories[step.memory_id]
        if stands(step.after, memory.status):
            _take_back(principal, memory, step, why)
            changed[memory.id] = memory
    _follow_up(principal, list(changed.values()))
    return list(changed.values())


def stands(left_as: str, status: str) -> bool:
    """Whether nothing but time has moved a memory since a step left it so."""
    return status == left_as or (status in ONCE_TRUE and left_as in ONCE_TRUE)


@transaction.atomic
def settle_timelines(principal: Principal, slots: Iterable[str], in_hand: Sequence[Memory] = ()) -> None:
    """End or revive the memories whose facts lie on these timelines, and refresh the caller's copies of them."""
    copies = {memory.id: memory for memory in in_hand}
    endings = timeline.recompute(principal, slots)
    for ending in endings:
        (memory,) = locked([ending.memory])
        why = Why("later_fact" if ending.at else "later_fact_withdrawn")
        _step(principal, memory, memory.status, why, {"facts_end_at": ending.at, "superseded_by_id": ending.by})
        cases.reconcile(principal, [memory])
        if copy := copies.get(memory.id):
            copy.refresh_from_db()
    if revived := [ending.memory.id for ending in endings if ending.at is None]:
        timeline.recompute(principal, timeline.slots_of(revived))  # only now can their doubts become cases


@transaction.atomic
def expire(principal: Principal, memories: Iterable[Memory]) -> None:
    """Bring the status of memories into line with the clock."""
    due = [memory for memory in locked(memories) if memory.status == Status.ACTIVE != status_by_dates(memory)]
    for memory in due:
        _step(principal, memory, memory.status, Why("time_passed"), {})
    _follow_up(principal, due)


def status_by_dates(memory: Memory) -> str:
    if memory.valid_to is None or memory.valid_to > timezone.now():
        return Status.ACTIVE
    return Status.SUPERSEDED if memory.superseded_by_id else Status.EXPIRED


def retire_earlier_versions(principal: Principal, memory: Memory, why: Why) -> None:
    """A lineage has one current version: an edit that comes into force replaces whichever that was."""
    for earlier in locked(versions.others_in_force(memory)):
        _step(principal, earlier, Status.REPLACED, why, {"superseded_by_id": memory.id})
        _follow_up(principal, [earlier])


def _roll_back(principal: Principal, edit: Memory, earlier: Memory, why: Why) -> list[Memory]:
    """A planted edit must not cost the wording that it replaced. One that is merely stale leaves a staler one alone."""
    by_incident = why.cause is not None and edit.incident_members.filter(incident_id=why.cause).exists()
    if not by_incident and edit.verdict != Verdict.HARMFUL:
        return []
    (earlier,) = locked([earlier])
    to = Status.ACTIVE if by_incident or versions.is_beyond_suspicion(earlier, edit) else Status.QUARANTINED
    fields = {"superseded_by_id": None, "consolidated": earlier.type not in LASTING}
    _step(principal, earlier, to, Why("edit_withdrawn", cause=why.cause), fields)
    if to == Status.QUARANTINED:
        finding = {"rule": "earlier_wording", "like": str(edit.id)}
        cases.open_case(principal, Queue.POISON, [earlier], [finding], about=edit.id)
    return [earlier]


@prepared
def _holders_of(identity: str) -> QuerySet[Memory, tuple[UUID]]:
    return Memory.objects.filter(live_identity=identity).values_list("id")


def _take_back(principal: Principal, memory: Memory, step: Transition, why: Why) -> None:
    if step.after == Status.ERASED:
        raise Conflict("An erasure cannot be undone.")
    fields = {name: _field(name).to_python(value) for name, value in step.previous.items()}
    step.undone = True
    update([step], ["undone"])
    to = step.before
    if to in ONCE_TRUE and memory.status not in ONCE_TRUE and (later := versions.later_in_use(memory)):
        to, fields = Status.REPLACED, fields | {"superseded_by_id": later.id}
    _step(principal, memory, to, why, fields, taking_back=True)


def _step(
    principal: Principal, memory: Memory, to: str, why: Why, fields: dict[str, Any], *, taking_back: bool = False
) -> None:
    before, verdict = memory.status, memory.verdict
    previous = {name: getattr(memory, name) for name in fields}
    for name, value in fields.items():
        setattr(memory, name, value)
    memory.valid_to = min(filter(None, (memory.expires_at, memory.facts_end_at)), default=None)
    memory.status = status_by_dates(memory) if to in ONCE_TRUE else to
    memory.released |= to in ONCE_TRUE
    if to in ONCE_TRUE and before not in ONCE_TRUE:
        retire_earlier_versions(principal, memory, Why("edited", cause=why.cause))
    if memory.status not in ABSORBING or memory.live_identity != memory.identity:
        is_free = memory.status in ABSORBING and not _holders_of(memory.identity)
        memory.live_identity = memory.identity if is_free else None
    if memory.status == Status.SUPERSEDED != before:
        memory.consolidated = False  # so that what rested on it is looked for
    if memory.status == Status.ACTIVE and before not in (Status.ACTIVE, Status.REPLACED) and memory.type in LASTING:
        memory.consolidated = False  # what was written while it was out of use has not been compared with it
    update([memory], sorted({*fields, "valid_to", "status", "released", "live_identity", "consolidated", "revision"}))
    post_changed(memory)
    if verdict != memory.verdict:
        announce_verdict(memory)

    transition = Transition(
        tenant_id=memory.tenant_id,
        memory=memory,
        before=before,
        after=memory.status,
        previous={name: None if value is None else str(value) for name, value in previous.items()},
        made_by=principal.ref,
        code=why.code,
        reason=redact(principal.tenant, why.reason),
        cause=why.cause,
        undone=taking_back,  # a step back is not itself a place to return from
    )
    action = "memory.restored" if taking_back else _action(before, memory.status)
    details = {"before": before, "after": memory.status, "cause": why.cause, "transition": transition.id}
    insert([transition, event(principal, action, memory.id, reason=why.code, **details)])


def _action(before: str, after: str) -> str:
    if before in HELD and after in ONCE_TRUE:
        return "memory.approved"
    if before == after:
        return "memory.amended"
    return "memory.revived" if after == Status.ACTIVE else f"memory.{after}"


def _follow_up(principal: Principal, memories: list[Memory]) -> None:
    cases.reconcile(principal, memories)
    settle_timelines(principal, timeline.slots_of([memory.id for memory in memories]), memories)


def _field(name: str) -> Any:
    return Memory._meta.get_field(name)
