"""A memory's changes of state and the decisions on it, as one list."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from governance.access.principals import SYSTEM, Can, Principal
from governance.models import HELD, ONCE_TRUE, Decision, Incident, Memory, Transition
from governance.review import cases, incidents
from governance.review.exposure import names_for

_AUTOMATIC = ("later_fact", "later_fact_withdrawn", "time_passed", "edited")


@dataclass
class Event:
    at: datetime
    by: str
    action: str
    decided: bool  # by a person or their key, rather than by a rule or the clock
    by_name: str | None = None
    code: str | None = None  # why, or the state of a decision
    before: str | None = None
    after: str | None = None
    reason: str | None = None
    case_id: UUID | None = None
    incident_id: UUID | None = None
    confirmed_by: str | None = None


def history_of(principal: Principal, memory: Memory, most: int) -> list[Event]:
    """The latest events, oldest first. A reason is shown only to those who may open its case or incident."""
    steps = list(memory.transitions.order_by("-id")[:most])
    causes = {step.cause for step in steps if step.cause}
    about_it = Q(case__in=memory.case_members.values("case_id")) | Q(id__in=causes)
    decisions = {each.id: each for each in Decision.objects.filter(about_it).order_by("-id")[:most]}
    incident_causes = {step.cause for step in steps if step.code in (incidents.SUPPRESSED, incidents.UNDONE)}
    open_cases: set[UUID] = set()
    open_incidents: dict[UUID, Incident] = {}
    if principal.can(Can.REVIEW):
        their_cases = cases.visible(principal).filter(id__in={each.case_id for each in decisions.values()})
        open_cases = set(their_cases.values_list("id", flat=True))
        open_incidents = {each.id: each for each in incidents.visible(principal).filter(id__in=incident_causes)}

    by_decision = {each.id: _decided(each, each.case_id in open_cases) for each in decisions.values()}
    events = list(by_decision.values())
    for step in reversed(steps):
        decided = by_decision.get(step.cause) if step.cause else None
        if step.code == "created":
            continue
        if decided and decided.after is None:
            decided.before, decided.after = step.before, step.after
            continue
        event = _changed(step)
        if step.cause in open_incidents:
            incident = open_incidents[step.cause]
            event.incident_id = incident.id
            event.reason = incident.reason if step.code == incidents.SUPPRESSED else incident.undo_reason
        elif principal.can(Can.REVIEW) and (decided is None or decided.case_id):
            event.reason = step.reason or None
        events.append(event)

    names = names_for(principal, {ref for event in events for ref in (event.by, event.confirmed_by) if ref})
    for event in events:
        event.by_name = names.get(event.by)
        event.confirmed_by = event.confirmed_by and names.get(event.confirmed_by, event.confirmed_by)
    return sorted(events, key=lambda event: event.at)[-most:]


def _decided(decision: Decision, readable: bool) -> Event:
    return Event(
        decision.created_at,
        decision.decided_by,
        decision.action,
        decided=True,
        code=decision.state,
        reason=decision.reason if readable else None,
        case_id=decision.case_id if readable else None,
        confirmed_by=decision.confirmed_by or None,
    )


def _changed(step: Transition) -> Event:
    decided = step.made_by != SYSTEM and step.code not in _AUTOMATIC
    return Event(step.created_at, step.made_by, _action(step), decided, None, step.code, step.before, step.after)


def _action(step: Transition) -> str:
    if step.code in ("promoted", "moved"):
        return step.code
    if step.before == step.after:
        return "changed"
    if step.after in (*ONCE_TRUE, *HELD) and step.before not in (*ONCE_TRUE, *HELD):
        return "restored"
    return "revived" if step.after == "active" else step.after
