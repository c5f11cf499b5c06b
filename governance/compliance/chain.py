"""The live chain, for those who may audit it."""

from typing import Any

from django.db import transaction

from governance.access.principals import OPERATOR, Can, Principal, system
from governance.audit import chain, keys, seal
from governance.audit.record import record
from governance.audit.signatures import Statement
from governance.errors import NotFound
from governance.models import Tenant


def feed(principal: Principal, after_seq: int, limit: int) -> tuple[list[Statement], bool]:
    """Sealed events in order, and whether there are more. Reading it adds no event, or it would never end."""
    principal.require(Can.AUDIT)
    seal.seal_some(principal.tenant_id)
    events = chain.events_after(principal.tenant_id, after_seq, limit + 1)
    return events[:limit], len(events) > limit


def latest_checkpoint(principal: Principal) -> Statement:
    principal.require(Can.AUDIT)
    seal.seal(principal.tenant_id)
    if checkpoint := seal.head(principal.tenant_id):
        return checkpoint
    raise NotFound("Nothing has been sealed yet.")


def chain_state(principal: Principal) -> dict[str, Any]:
    principal.require(Can.AUDIT)
    return {
        "checkpoint": chain.latest_checkpoint(principal.tenant_id),
        "waiting": seal.unsealed(principal.tenant_id).count(),
    }


@transaction.atomic
def rotate_signing_key() -> str:
    fingerprint = keys.rotate()
    for tenant in Tenant.objects.all():
        record(system(tenant, OPERATOR), "signing_key.rotated", fingerprint)
    return fingerprint
