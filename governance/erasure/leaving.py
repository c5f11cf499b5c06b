"""Confirming that a tenant is to be deleted, and following what became of it."""

from typing import Any

from governance.access.delegation import require_whole_tenant
from governance.access.principals import Principal
from governance.erasure.requests import describe_erasure, needs_second_admin, visible_erasures
from governance.erasure.tenants import request_tenant_erasure
from governance.errors import Conflict, Invalid
from governance.inputs import Input
from governance.models import Erasure, ErasureKind


class Confirmation(Input):
    slug: str


def delete_tenant(principal: Principal, confirmation: Confirmation) -> Erasure:
    require_whole_tenant(principal)
    if confirmation.slug != principal.tenant.slug:
        raise Invalid("slug: must be the short name of the tenant that is to be deleted")
    if needs_second_admin(principal):
        raise Conflict("The policy lets no admin erase alone, so ask the server's operator to delete this tenant.")
    return request_tenant_erasure(principal)


def deletion_of(principal: Principal) -> dict[str, Any] | None:
    erasure = visible_erasures(principal).filter(kind=ErasureKind.TENANT).first()
    return describe_erasure(erasure) if erasure else None
