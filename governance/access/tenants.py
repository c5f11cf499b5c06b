"""Tenants."""

import re

from django.db import IntegrityError, transaction
from django.db.models import F

from governance.access.delegation import require_whole_tenant
from governance.access.policy import Policy
from governance.access.principals import OPERATOR, Principal, system
from governance.audit.record import record
from governance.errors import Conflict, Invalid, NotFound
from governance.inference.names import DEFAULT_MODEL
from governance.inputs import Input, Name
from governance.models import PolicyVersion, Tenant

_TENANTS_NAMED = 10


class TenantSettings(Input):
    """What is left out stays as it is."""

    name: Name | None = None
    requires_totp: bool | None = None


def create_tenant(slug: str, name: str = "", *, by: str = OPERATOR) -> Tenant:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,62}", slug):
        raise Invalid("A tenant's slug is up to 63 lower-case letters, digits, hyphens and underscores.")
    try:
        with transaction.atomic():
            tenant = Tenant.objects.create(slug=slug, name=name or slug, embedding_model=DEFAULT_MODEL)
            PolicyVersion.objects.create(tenant=tenant, version=1, rules=Policy().model_dump(mode="json"), author=by)
            record(system(tenant, by), "tenant.created", tenant.id)
    except IntegrityError:
        raise Conflict(f"The tenant {slug} already exists.") from None
    return tenant


def tenant_named(slug: str) -> Tenant:
    """For the command line, whose user may know of every tenant."""
    if tenant := Tenant.objects.filter(slug=slug).first():
        return tenant
    known = Tenant.objects.filter(deleted_at=None).order_by("slug").values_list("slug", flat=True)[:_TENANTS_NAMED]
    raise NotFound(f"There is no tenant {slug}." + (f" Those here include {', '.join(known)}." if known else ""))


def lock_tenant(tenant: Tenant) -> None:
    """Make other changes to its access wait until this transaction ends. Writes and recalls go on."""
    if not Tenant.objects.filter(id=tenant.id, deleted_at=None).update(name=F("name")):
        raise Conflict(f"The tenant {tenant.slug} has been deleted.")


@transaction.atomic
def change_settings(principal: Principal, settings: TenantSettings) -> Tenant:
    require_whole_tenant(principal)
    tenant = principal.tenant
    Tenant.objects.filter(id=tenant.id).update(**settings.model_dump(exclude_none=True))
    tenant.refresh_from_db()
    record(principal, "tenant.changed", tenant.id, requires_totp=tenant.requires_totp)
    return tenant


def tenant_state(tenant: Tenant) -> str:
    if tenant.deleted_at:
        return "deleted"
    return "suspended" if tenant.suspended else "active"
