"""Legal holds, which block erasure and retention."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.grants import Grants, Pattern, grants
from governance.access.policy import rescan_is_owed
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Conflict
from governance.inputs import Input, Reason
from governance.lifecycle import jobs
from governance.models import Hold, Watermark

RETENTION_MARKS = ("retained_queries", "retained_messages")


class NewHold(Input):
    scope: Pattern
    reason: Reason


def visible_holds(principal: Principal) -> QuerySet[Hold]:
    return gate.tenant_rows(principal, Hold, Can.AUDIT)


def held(tenant_id: UUID) -> Grants:
    return grants(Hold.objects.filter(tenant_id=tenant_id, released_at=None).values_list("scope", flat=True))


def require_no_hold(tenant_id: UUID, scopes: Iterable[str]) -> None:
    if scope := next(filter(held(tenant_id).cover, scopes), None):
        raise Conflict(f"A legal hold on {scope} blocks this erasure.")


def _require_say_over(principal: Principal, pattern: str) -> None:
    principal.require(Can.ADMINISTER)
    if "*" in pattern:
        require_whole_tenant(principal)
    else:
        principal.require_write(pattern)


@transaction.atomic
def place_hold(principal: Principal, new: NewHold) -> Hold:
    _require_say_over(principal, new.scope)
    reason = redact(principal.tenant, new.reason)
    hold = Hold.objects.create(tenant=principal.tenant, scope=new.scope, reason=reason, placed_by=principal.ref)
    record(principal, "hold.placed", hold.id)
    return hold


@transaction.atomic
def release_hold(principal: Principal, hold_id: UUID) -> Hold:
    principal.require(Can.ADMINISTER)
    hold = gate.one(visible_holds(principal), hold_id)
    _require_say_over(principal, hold.scope)
    if hold.released_at is None:
        hold.released_at = timezone.now()
        hold.save(update_fields=["released_at"])
        # Retention has passed over what was held, and must look again.
        Watermark.objects.filter(tenant=principal.tenant, name__in=RETENTION_MARKS).delete()
        record(principal, "hold.released", hold.id)
        if rescan_is_owed(principal.tenant):  # and so has a rescan
            jobs.enqueue(principal, "rescan", screen=False)
    return hold
