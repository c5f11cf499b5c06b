"""Erasures that wait for a second admin, where the policy asks for one."""

from uuid import UUID

from django.db import transaction

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.principals import Can, Principal
from governance.access.vault import decrypt
from governance.audit.record import record
from governance.erasure.plans import Subject, plan
from governance.erasure.requests import start, visible_erasures
from governance.errors import Conflict, Forbidden
from governance.models import Erasure, ErasureState
from governance.review.people import acts_as


def proposal(principal: Principal, erasure_id: UUID) -> Erasure:
    principal.require(Can.ADMINISTER)
    erasure = gate.one(visible_erasures(principal), erasure_id)
    if erasure.state != ErasureState.PROPOSED:
        raise Conflict(f"This erasure is {erasure.state}, so it does not wait for a second admin.")
    return erasure


def subject_of(erasure: Erasure) -> Subject:
    return Subject.model_validate_json(decrypt(erasure.search["subject"]))


def is_proposer(principal: Principal, erasure: Erasure) -> bool:
    return acts_as(principal, [erasure.requested_by, erasure.search["proposer"]])


def confirm(principal: Principal, erasure_id: UUID) -> Erasure:
    """It reaches what is there now, within the grants of whoever confirms."""
    erasure = proposal(principal, erasure_id)
    if is_proposer(principal, erasure):
        raise Forbidden("You proposed this erasure, so another admin must confirm it.")
    planned = plan(principal, subject_of(erasure), with_mentions=False)
    with transaction.atomic():
        _settle(principal, erasure, ErasureState.ERASING, "erasure.confirmed")
        return start(principal, erasure, planned)


@transaction.atomic
def decline(principal: Principal, erasure_id: UUID) -> Erasure:
    erasure = proposal(principal, erasure_id)
    if not is_proposer(principal, erasure):
        require_whole_tenant(principal)
    _settle(principal, erasure, ErasureState.DECLINED, "erasure.declined")
    return erasure


def _settle(principal: Principal, erasure: Erasure, state: str, action: str) -> None:
    waiting = Erasure.objects.filter(id=erasure.id, state=ErasureState.PROPOSED)
    if not waiting.update(state=state, search={}, decided_by=principal.ref):
        raise Conflict("Someone else has just settled this erasure.")
    erasure.refresh_from_db()
    record(principal, action, erasure.id, reason=erasure.kind)
