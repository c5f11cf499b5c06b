"""Asking for an erasure."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import BaseModel

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.access.vault import encrypt
from governance.audit.record import record
from governance.erasure.holds import require_no_hold
from governance.erasure.plans import Plan, Subject, plan
from governance.erasure.queries import distinctive_terms
from governance.erasure.running import KIND, wipe
from governance.erasure.scopes import retire, withdraw_grants
from governance.lifecycle import jobs
from governance.models import Erasure, ErasureKind, ErasureState
from governance.review.people import person_of

_AT_ONCE = 100


def needs_second_admin(principal: Principal) -> bool:
    return principal.policy.second_person_erases and not principal.is_system


def request_erasure(principal: Principal, subject: Subject, reason: str = "") -> Erasure:
    """Start it or, where the policy asks for a second admin, propose it."""
    planned = plan(principal, subject, with_mentions=False)
    reason = redact(principal.tenant, reason.replace(subject.scope, "[erased]") if subject.scope else reason)
    erasure = Erasure(tenant=principal.tenant, kind=planned.kind, target=planned.target, requested_by=principal.ref)
    erasure.reason = planned.person.without_names(reason) if planned.person else reason
    if needs_second_admin(principal):
        return _propose(principal, erasure, planned)
    return start(principal, erasure, planned)


@transaction.atomic
def _propose(principal: Principal, erasure: Erasure, planned: Plan) -> Erasure:
    require_no_hold(principal.tenant_id, planned.blocking_scopes)
    asked = planned.subject.model_dump_json(include=set(Subject.model_fields))
    erasure.state, erasure.search = ErasureState.PROPOSED, {"subject": encrypt(asked), "proposer": person_of(principal)}
    erasure.save()
    record(principal, "erasure.proposed", erasure.id, reason=erasure.kind, subject=erasure.target)
    return erasure


def start(principal: Principal, erasure: Erasure, planned: Plan) -> Erasure:
    """A small one is out of use when this returns, and so is a scope. A job does the rest."""
    scope, erasure.target = planned.subject.scope, planned.target
    if planned.person:
        erasure.search = {"person": planned.person.sealed()}
    elif not scope:
        erasure.search = distinctive_terms(planned.reach)
    with transaction.atomic():
        require_no_hold(principal.tenant_id, planned.blocking_scopes)
        if scope:
            retire(principal, scope, planned.scope)
            if planned.person:
                withdraw_grants(principal.tenant_id, scope)
        erasure.save()
        record(principal, "erasure.requested", erasure.id, reason=erasure.kind, subject=erasure.target)
        jobs.enqueue(principal, KIND, erasure=str(erasure.id))
        if len(planned.reach.memories) + len(planned.reach.messages) <= _AT_ONCE:
            wipe(principal, erasure, planned.reach)
    return erasure


def visible_erasures(principal: Principal) -> QuerySet[Erasure]:
    return gate.tenant_rows(principal, Erasure, Can.AUDIT).select_related("receipt")


class ErasureView(BaseModel):
    id: UUID
    kind: ErasureKind
    target: UUID | None
    state: ErasureState
    reason: str
    requested_by: str
    decided_by: str
    created_at: datetime
    counts: dict[str, int]
    receipt: dict[str, Any] | None


def describe_erasure(erasure: Erasure) -> dict[str, Any]:
    receipt = erasure.receipt.statement if erasure.state == ErasureState.DONE else None
    return {name: receipt if name == "receipt" else getattr(erasure, name) for name in ErasureView.model_fields}
