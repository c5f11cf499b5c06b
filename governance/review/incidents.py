"""Suppressing all that a bad key, source, episode or import wrote, and taking exactly that back.

The list of memories is stored first, and then worked through in short transactions, so recalls are never kept
waiting. If the process dies on the way, a chore finishes the list.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, Self
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import Field, model_validator

from governance.access import gate
from governance.access.keys import revoke_key
from governance.access.principals import Can, Principal, system
from governance.access.redacting import redact
from governance.audit.record import event, record
from governance.errors import Conflict, Invalid
from governance.inputs import Input, Reason
from governance.lifecycle import states
from governance.lifecycle.jobs import Work
from governance.models import IN_FORCE, Effect, Incident, IncidentMemory, IncidentState, Job, Memory, Status, Transition
from governance.models.prepared import insert, prepared, update
from governance.review.exposure import recall_ids_of
from governance.review.incidents_match import SUPPRESSIBLE, Match, Reach, reach_of
from governance.review.suppression import Kind, kind_from, lesson_of
from governance.review.writers import find_key

SUPPRESSED, UNDONE = "incident", "incident_undone"  # the codes of its transitions

_SLICE = 100
# SQLite has no queue for its lock. Whoever waits looks less often the longer they have waited, down to every 0.1 s,
# and must find it free when they do.
_LONGEST_PAUSE = 0.11
_STALLED_AFTER = timedelta(seconds=10)
_UNFINISHED = (IncidentState.SUPPRESSING, IncidentState.UNDOING)


class NewIncident(Input):
    match: Match
    reason: Reason | None = Field(None, description="Required, except in a dry run.")
    dry_run: bool = False
    kind: Kind | None = Field(None, description="As for a suppression.")
    derived: bool = Field(True, description="Also suppress what was merged, moved, edited or derived from the matches.")
    revoke_key: bool = Field(False, description="For admins. Undoing the incident does not bring the key back.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.reason and not self.dry_run:
            raise ValueError("reason: required")
        if self.revoke_key and not self.match.key:
            raise ValueError("revoke_key: needs match.key")
        return self


def visible(principal: Principal) -> QuerySet[Incident]:
    """A reviewer sees an incident only if they may read all its memories."""
    rows = gate.tenant_rows(principal, Incident, Can.REVIEW)
    if principal.read.everything:
        return rows
    members = IncidentMemory.objects.filter(incident=OuterRef("id"))
    hidden = members.exclude(principal.read.condition("memory__scope__"))
    return rows.filter(~Exists(hidden), Exists(members) | Q(opened_by=principal.ref))


def get_incident(principal: Principal, incident_id: UUID) -> Incident:
    return gate.one(visible(principal), incident_id)


def rehearse(principal: Principal, request: NewIncident) -> dict[str, Any]:
    """What `outcome` would say."""
    reach = _reach(principal, request)
    statuses = reach.statuses
    shared = _held_by_incidents([key for key, status in statuses.items() if status == Status.SUPPRESSED])
    members = [(key, key in reach.derived, status in SUPPRESSIBLE or key in shared) for key, status in statuses.items()]
    record(principal, "incident.previewed", principal.tenant_id, count=len(members))
    return {"id": None, "state": None, "key_revoked": False} | _lists(members)


def outcome(incident: Incident) -> dict[str, Any]:
    rows = list(incident.members.values_list("memory_id", "derived", "effect"))
    return {
        "id": incident.id,
        "state": incident.state,
        "key_revoked": incident.key_revoked,
        "restored_ids": sorted(key for key, _, effect in rows if effect == Effect.RESTORED),
    } | _lists([(key, derived, effect != Effect.UNCHANGED) for key, derived, effect in rows])


def _lists(members: list[tuple[UUID, bool, bool]]) -> dict[str, list[UUID]]:
    return {
        "memory_ids": sorted(key for key, _, suppressed in members if suppressed),
        "derived_ids": sorted(key for key, derived, _ in members if derived),
        "unchanged_ids": sorted(key for key, _, suppressed in members if not suppressed),
        "recall_ids": recall_ids_of(key for key, _, _ in members),
    }


def open_incident(principal: Principal, request: NewIncident) -> Incident:
    """Returns when every memory is suppressed. Call it outside a transaction."""
    reach = _reach(principal, request)
    _require_writable(principal, reach.statuses)
    if request.revoke_key:
        key = find_key(principal, reach.criteria["key"])
        if key is None:
            raise Invalid("revoke_key: this writer is not a key")
        revoke_key(principal, key, reason="incident")
        reach = _reach(principal, request)  # it may have written more until now
        _require_writable(principal, reach.statuses)
    incident = Incident(
        tenant=principal.tenant,
        match=reach.criteria | {"derived": request.derived},
        kind=request.kind or "",
        reason=redact(principal.tenant, request.reason or ""),
        opened_by=principal.ref,
        key_revoked=request.revoke_key,
        size=len(reach.statuses),
    )
    members = [
        IncidentMemory(incident_id=incident.id, memory_id=key, derived=key in reach.derived)
        for key in sorted(reach.statuses)
    ]
    with transaction.atomic():
        insert([incident, *members, event(principal, "incident.opened", incident.id, count=incident.size)])
    return _finish(incident)


def undo_incident(principal: Principal, incident_id: UUID, reason: str) -> Incident:
    """Memories that another incident holds too, or that someone has decided on since, stay as they are."""
    incident = get_incident(principal, incident_id)
    _require_writable(principal, incident.members.values_list("memory_id", flat=True))
    now, reason = timezone.now(), redact(principal.tenant, reason)
    with transaction.atomic():
        done = Incident.objects.filter(id=incident.id, state=IncidentState.SUPPRESSED)
        fields = {"undone_by": principal.ref, "undone_at": now, "undo_reason": reason, "advanced_at": now}
        if not done.update(state=IncidentState.UNDOING, **fields):
            still_running = incident.state == IncidentState.SUPPRESSING
            raise Conflict("This incident is still running." if still_running else "This incident is already undone.")
        record(principal, "incident.undone", incident.id)
    incident.refresh_from_db()
    return _finish(incident)


def _reach(principal: Principal, request: NewIncident) -> Reach:
    principal.require(Can.ADMINISTER if request.revoke_key else Can.REVIEW)
    reach = reach_of(principal, request.match)
    return reach if request.derived else Reach(reach.criteria, reach.matched, {})


@prepared
def _scopes_of(ids: list[UUID]) -> QuerySet[Memory, tuple[str]]:
    return Memory.objects.filter(id__in=ids).values_list("scope__name").distinct()


def _require_writable(principal: Principal, memory_ids: Iterable[UUID]) -> None:
    if not principal.write.everything:
        for (scope,) in _scopes_of(list(memory_ids)):
            principal.require_write(scope)


@prepared
def _incident_steps(ids: list[UUID]) -> QuerySet[Transition, tuple[UUID, UUID]]:
    standing = Transition.objects.filter(memory_id__in=ids, code=SUPPRESSED, undone=False)
    return standing.filter(memory__status=Status.SUPPRESSED).values_list("memory_id", "id")


def _held_by_incidents(memory_ids: list[UUID]) -> dict[UUID, UUID]:
    """For those that are suppressed through an incident, the step that did it."""
    return dict(_incident_steps(memory_ids))


def _finish(incident: Incident) -> Incident:
    started = time.monotonic()
    while _advance(incident):
        time.sleep(min((time.monotonic() - started) / 2, _LONGEST_PAUSE))
        started = time.monotonic()
    incident.refresh_from_db()
    return incident


@transaction.atomic
def _advance(incident: Incident) -> bool:
    """Do one slice, and say whether there is more."""
    unfinished = Incident.objects.filter(id=incident.id, state=incident.state)
    if not unfinished.update(advanced_at=timezone.now()):  # also keeps two workers off the same slice
        return False
    undoing = incident.state == IncidentState.UNDOING
    waiting = incident.members.filter(effect=Effect.SUPPRESSED if undoing else Effect.WAITING)
    if members := list(waiting.select_related("memory").order_by("id")[:_SLICE]):
        memories = states.locked(member.memory for member in members)
        (_restore if undoing else _suppress)(incident, members, memories)
        update(members, ["effect", "transition"])
    if waiting.exists():
        return True
    unfinished.update(state=IncidentState.UNDONE if undoing else IncidentState.SUPPRESSED)
    return False


def _suppress(incident: Incident, members: list[IncidentMemory], memories: list[Memory]) -> None:
    by_kind = defaultdict(list)
    for memory in memories:
        if memory.status in SUPPRESSIBLE:
            by_kind[incident.kind or kind_from(incident.reason, memory.source)].append(memory)
    acting, why = system(incident.tenant, incident.opened_by), states.Why(SUPPRESSED, cause=incident.id)
    for kind, group in by_kind.items():
        states.change(acting, group, Status.SUPPRESSED, why, **lesson_of(kind))
    steps = _held_by_incidents([memory.id for memory in memories])
    for member in members:
        member.transition = steps.get(member.memory_id)
        member.effect = Effect.SUPPRESSED if member.transition else Effect.UNCHANGED
    if incident.match["derived"]:
        _add_late_successors(incident, [memory for memory in memories if memory.status == Status.REPLACED])


def _add_late_successors(incident: Incident, replaced: list[Memory]) -> None:
    """The worker may have merged a memory, within its scope, since the list was made."""
    successors = Memory.objects.filter(
        id__in=[memory.superseded_by_id for memory in replaced], scope__in={memory.scope_id for memory in replaced}
    )
    listed = IncidentMemory.objects.filter(memory=OuterRef("id"), incident=incident)
    if late := list(successors.filter(~Exists(listed)).values_list("id", flat=True)):
        insert(IncidentMemory(incident_id=incident.id, memory_id=memory_id, derived=True) for memory_id in late)
        Incident.objects.filter(id=incident.id).update(size=F("size") + len(late))


def _restore(incident: Incident, members: list[IncidentMemory], memories: list[Memory]) -> None:
    ids = [memory.id for memory in memories]
    steps = _held_by_incidents(ids)
    others = IncidentMemory.objects.filter(memory_id__in=ids, incident__state__in=IN_FORCE)
    claimed = set(others.values_list("memory_id", "transition"))
    waiting = set(others.filter(effect=Effect.WAITING).values_list("memory_id", flat=True))
    returning = []
    for member, memory in zip(members, memories, strict=True):
        wanted_elsewhere = (memory.id, member.transition) in claimed or memory.id in waiting
        if steps.get(memory.id) == member.transition and not wanted_elsewhere:
            returning.append(memory)
            member.effect = Effect.RESTORED
        else:
            member.effect = Effect.KEPT
    states.restore_all(system(incident.tenant, incident.undone_by), returning, states.Why(UNDONE, cause=incident.id))


def _stalled(now: datetime) -> QuerySet[Incident]:
    return Incident.objects.filter(state__in=_UNFINISHED, advanced_at__lt=now - _STALLED_AFTER)


def _tenants_with_stalled(now: datetime) -> Iterable[UUID]:
    return _stalled(now).values_list("tenant_id", flat=True)


def _resume(job: Job) -> None:
    for incident in list(_stalled(timezone.now()).filter(tenant=job.tenant)):
        _finish(incident)


WORK = [Work("resume_incidents", "Finish interrupted incidents", _resume, due=_tenants_with_stalled, every=5)]
