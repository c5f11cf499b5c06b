"""People's place in a tenant."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance.access import gate
from governance.access.accounts import vouched_account
from governance.access.delegation import Access, excess, governs_whole_tenant, require_authority_over
from governance.access.keys import live, revoke_key
from governance.access.principals import Can, Principal, for_member
from governance.access.tenants import lock_tenant
from governance.audit.record import record
from governance.errors import Conflict
from governance.models import ApiKey, Membership, Role, User

AgentKeys = Literal["revoke", "keep"]


def members(principal: Principal) -> QuerySet[Membership]:
    return gate.tenant_rows(principal, Membership, Can.AUDIT).select_related("user", "tenant")


def owned_keys(member: Membership) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(live(), tenant_id=member.tenant_id, owner_id=member.user_id)


@transaction.atomic
def add_member(
    principal: Principal, user: User, role: str, scopes: Sequence[str] = ("*",), *, from_groups: bool = False
) -> Membership:
    member = Membership(
        tenant=principal.tenant, user=user, role=role, read=list(scopes), write=list(scopes), from_groups=from_groups
    )
    require_authority_over(principal, member)
    lock_tenant(principal.tenant)
    if members(principal).filter(user=user).exists():
        raise Conflict(f"{user.email} is already a member of {principal.tenant.slug}.")
    member.save()
    record(principal, "member.added", user.id, role=role, reason="groups" if from_groups else "")
    return member


@transaction.atomic
def enrol(principal: Principal, email: str, password: str, role: str) -> Membership:
    """Add a person, making their account if they have none."""
    return add_member(principal, vouched_account(email, password), role)


@transaction.atomic
def change_member(principal: Principal, member_id: UUID, access: Access, *, by_groups: bool = False) -> Membership:
    """Their keys that now reach further than they do are revoked."""
    member = _managed(principal, member_id)
    if member.from_groups and not by_groups:
        raise Conflict("This member's access follows their groups. Change the group's rule, or their groups.")
    was_anchor = _is_anchor(member)
    member.role, member.read, member.write = access.role, access.scopes, access.scopes
    require_authority_over(principal, member)
    if was_anchor and not _is_anchor(member):
        _require_another_anchor(principal, member)
    member.save(update_fields=["role", "read", "write"])
    for key in owned_keys(member):
        if excess(for_member(member), key):
            revoke_key(principal, key, reason="owner_narrowed")
    record(principal, "member.changed", member.user_id, role=member.role, reason="groups" if by_groups else "")
    return member


@transaction.atomic
def remove_member(principal: Principal, member_id: UUID, agent_keys: AgentKeys = "revoke", *, reason: str = "") -> None:
    """Their keys are revoked. Their agent keys may be kept instead, with no owner, so that agents keep going."""
    member = _managed(principal, member_id)
    if _is_anchor(member):
        _require_another_anchor(principal, member)
    for key in owned_keys(member):
        if agent_keys == "keep" and key.role == Role.AGENT:
            ApiKey.objects.filter(id=key.id).update(owner=None)
            record(principal, "key.disowned", key.id, owner=member.user_id)
        else:
            revoke_key(principal, key, reason="owner_removed")
    member.delete()
    record(principal, "member.removed", member.user_id, reason=reason)


def _managed(principal: Principal, member_id: UUID) -> Membership:
    principal.require(Can.ADMINISTER)
    lock_tenant(principal.tenant)  # or two admins could remove each other at once
    member = gate.one(members(principal), member_id)
    require_authority_over(principal, member)
    return member


def _is_anchor(member: Membership) -> bool:
    """An admin who can manage everything, and whom no change of groups can remove."""
    return not member.from_groups and member.user.is_active and governs_whole_tenant(for_member(member))


def _require_another_anchor(principal: Principal, member: Membership) -> None:
    if not any(map(_is_anchor, members(principal).filter(role=Role.ADMIN).exclude(id=member.id))):
        raise Conflict(f"{member.user.email} is the last admin. First invite another admin who has every scope.")
