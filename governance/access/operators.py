"""Operators make, suspend and delete tenants. That gives them no way into one that is in use."""

import secrets
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance.access import gate
from governance.access.accounts import Email, record_for
from governance.access.invitations import NewInvitation, invitations, invite, is_unused, withdraw
from governance.access.principals import OPERATOR, Principal, system
from governance.access.tenants import create_tenant, lock_tenant
from governance.access.vault import secret_digest
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, Unauthenticated
from governance.inputs import Input, Name
from governance.models import Tenant, User


class FirstAdmin(Input):
    admin_email: Email


class NewTenant(FirstAdmin):
    slug: str
    name: Name | None = None


def tenants(operator: User) -> QuerySet[Tenant]:
    if not operator.is_operator:
        raise Forbidden("Only an operator may manage tenants.")
    return Tenant.objects.all()


def acting_in(operator: User, tenant_id: UUID) -> Principal:
    """For this module and for deleting the tenant, and never for reading from it."""
    return system(gate.one(tenants(operator), tenant_id), f"user:{operator.id}")


@transaction.atomic
def found_tenant(operator: User, new: NewTenant) -> tuple[Tenant, str]:
    """The tenant, and the link for its first admin."""
    tenants(operator)
    tenant = create_tenant(new.slug, new.name or "", by=f"user:{operator.id}")
    return tenant, invite_first_admin(operator, tenant.id, new)


@transaction.atomic
def invite_first_admin(operator: User, tenant_id: UUID, first: FirstAdmin) -> str:
    principal = acting_in(operator, tenant_id)
    if not is_unused(principal.tenant):
        raise Conflict("This tenant is in use, so only its own admins can invite people to it.")
    for earlier in invitations(principal):
        withdraw(principal, earlier.id)
    return invite(principal, NewInvitation(email=first.admin_email, role="admin"), founding=True)[1]


@transaction.atomic
def set_suspended(principal: Principal, suspended: bool) -> Tenant:
    """`principal` comes from `acting_in`, or is the command line's."""
    tenant = principal.tenant
    lock_tenant(tenant)
    if Tenant.objects.filter(id=tenant.id, suspended=not suspended).update(suspended=suspended):
        record(principal, "tenant.suspended" if suspended else "tenant.resumed", tenant.id)
    tenant.suspended = suspended
    return tenant


@transaction.atomic
def set_operator(user: User, is_operator: bool) -> None:
    user.is_operator, user.operator_token = is_operator, None
    user.save(update_fields=["is_operator", "operator_token"])
    record_for(user, "operator.added" if is_operator else "operator.removed", by=OPERATOR)


@transaction.atomic
def new_operator_token(operator: User) -> str:
    """For the tenant routes of the REST API. It replaces the one before."""
    tenants(operator)
    token = f"mao_{secrets.token_hex(24)}"
    User.objects.filter(id=operator.id).update(operator_token=secret_digest(token))
    record_for(operator, "operator_token.created")
    return token


def operator_with(token: str) -> User:
    if operator := User.objects.filter(operator_token=secret_digest(token), is_operator=True, is_active=True).first():
        return operator
    raise Unauthenticated("This route needs an operator's token, not a tenant's key.")
