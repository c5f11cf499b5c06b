"""`/tenant` is a key's own. `/tenants` is for operators, who have a token of their own and belong to no tenant."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from ninja import Query
from pydantic import BaseModel

from governance.access import operators
from governance.access.principals import Can
from governance.access.tenants import TenantSettings, change_settings, tenant_state
from governance.api.routing import Bearer, Page, Paging, Request, Router, paged
from governance.erasure.leaving import Confirmation, delete_tenant, deletion_of
from governance.erasure.requests import ErasureView, describe_erasure
from governance.models import Tenant, User
from governance.models.views import viewed


class OperatorToken(Bearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        return operators.operator_with(token)


class OperatorRequest(HttpRequest):
    auth: User


router = Router(tags=["tenants"])
for_operators = Router(tags=["tenants"], auth=OperatorToken())
router.add_router("", for_operators)


class TenantView(BaseModel):
    id: UUID
    slug: str
    name: str
    state: Literal["active", "suspended", "deleted"]
    requires_totp: bool
    created_at: datetime


class InvitationLinkView(BaseModel):
    link: str


class NewTenantView(TenantView, InvitationLinkView):
    pass


class ManagedTenantView(TenantView):
    deletion: ErasureView | None


def _tenant(tenant: Tenant) -> dict[str, Any]:
    return viewed(TenantView, tenant, state=tenant_state(tenant))


@router.get("/tenant", response=TenantView)
def get_tenant(request: Request) -> Any:
    request.auth.require(Can.AUDIT)
    return _tenant(request.auth.tenant)


@router.patch("/tenant", response=TenantView)
def patch_tenant(request: Request, body: TenantSettings) -> Any:
    return _tenant(change_settings(request.auth, body))


@router.delete("/tenant", response={202: ErasureView})
def delete_own_tenant(request: Request, body: Confirmation) -> Any:
    """This key stops working at once. 409 under a legal hold."""
    return 202, describe_erasure(delete_tenant(request.auth, body))


@for_operators.get("/tenants", response=Page[TenantView])
def list_tenants(request: OperatorRequest, paging: Query[Paging]) -> Any:
    return paged(operators.tenants(request.auth), paging, lambda page: list(map(_tenant, page)))


@for_operators.post("/tenants", response={201: NewTenantView})
def post_tenant(request: OperatorRequest, body: operators.NewTenant) -> Any:
    """With the invitation link for its first admin."""
    tenant, link = operators.found_tenant(request.auth, body)
    return 201, _tenant(tenant) | {"link": link}


@for_operators.post("/tenants/{uuid:tenant_id}/invitation", response={201: InvitationLinkView})
def invite_first_admin(request: OperatorRequest, tenant_id: UUID, body: operators.FirstAdmin) -> Any:
    """409 once the tenant has a member, a key or a memory."""
    return 201, {"link": operators.invite_first_admin(request.auth, tenant_id, body)}


@for_operators.post("/tenants/{uuid:tenant_id}/suspend", response=TenantView)
def suspend_tenant(request: OperatorRequest, tenant_id: UUID) -> Any:
    return _tenant(operators.set_suspended(operators.acting_in(request.auth, tenant_id), True))


@for_operators.post("/tenants/{uuid:tenant_id}/resume", response=TenantView)
def resume_tenant(request: OperatorRequest, tenant_id: UUID) -> Any:
    return _tenant(operators.set_suspended(operators.acting_in(request.auth, tenant_id), False))


@for_operators.get("/tenants/{uuid:tenant_id}", response=ManagedTenantView)
def get_managed_tenant(request: OperatorRequest, tenant_id: UUID) -> Any:
    acting = operators.acting_in(request.auth, tenant_id)
    return _tenant(acting.tenant) | {"deletion": deletion_of(acting)}


@for_operators.delete("/tenants/{uuid:tenant_id}", response={202: ErasureView})
def delete_managed_tenant(request: OperatorRequest, tenant_id: UUID, body: Confirmation) -> Any:
    return 202, describe_erasure(delete_tenant(operators.acting_in(request.auth, tenant_id), body))
