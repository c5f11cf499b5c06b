"""Tenants."""

import re

from django.db import IntegrityError, transaction

from governance.access.policy import Policy
from governance.access.principals import OPERATOR, system
from governance.audit.record import record
from governance.errors import Conflict, Invalid, NotFound
from governance.inference.names import DEFAULT_MODEL
from governance.models import PolicyVersion, Tenant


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
    if tenant := Tenant.objects.filter(slug=slug).first():
        return tenant
    raise NotFound(f"There is no tenant {slug}.")
