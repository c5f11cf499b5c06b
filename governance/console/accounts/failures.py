"""Recording sign-ins that failed."""

import logging

from django.db import transaction

from governance.access.accounts import record_for, user_with
from governance.access.principals import system
from governance.audit.record import record
from governance.models import Membership, Tenant

logger = logging.getLogger(__name__)

_ACTION, _STRANGER = "session.sign_in_failed", "unknown"


@transaction.atomic
def record_failed_sign_in(email: str, method: str) -> None:
    """An address with no account concerns the tenants that have members at its domain. It is never kept."""
    user = user_with(email)
    if user and user.memberships.exists():
        record_for(user, _ACTION, reason=method)
        return
    logger.warning("A sign-in by %s failed for someone who is in no tenant.", method)
    colleagues = Membership.objects.filter(user__email__endswith="@" + email.strip().lower().rpartition("@")[2])
    for tenant in Tenant.objects.filter(id__in=colleagues.values("tenant_id")):
        record(system(tenant, _STRANGER), _ACTION, _STRANGER, reason=method)
