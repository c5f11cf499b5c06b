"""Memberships that follow the identity provider's groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.delegation import Access, require_authority_over, require_whole_tenant
from governance.access.members import add_member, change_member, members, remove_member
from governance.access.principals import Can, Principal, system
from governance.access.tenants import lock_tenant
from governance.audit.record import record
from governance.errors import Conflict
from governance.inputs import Name
from governance.models import GroupRule, Membership, Role, User

_PRECEDENCE = (Role.ADMIN, Role.REVIEWER, Role.AUDITOR)


class NewGroupRule(Access):
    name: Name


def rules(principal: Principal) -> QuerySet[GroupRule]:
    return gate.tenant_rows(principal, GroupRule, Can.AUDIT)


@transaction.atomic
def add_rule(principal: Principal, new: NewGroupRule) -> GroupRule:
    require_whole_tenant(principal)
    rule = GroupRule(tenant=principal.tenant, name=new.name, **new.columns)
    require_authority_over(principal, rule)
    lock_tenant(principal.tenant)
    if rules(principal).filter(name=new.name).exists():
        raise Conflict("This group already has a rule. Remove that one first.")
    rule.save()
    record(principal, "group_rule.created", rule.id, role=rule.role)
    return rule


@transaction.atomic
def remove_rule(principal: Principal, rule_id: UUID) -> None:
    """Takes effect at once, going by the groups that each member had at their last sign-in."""
    require_whole_tenant(principal)
    rule = gate.one(rules(principal), rule_id)
    record(principal, "group_rule.removed", rule.id)
    rule.delete()
    left = list(rules(principal))
    for member in members(principal).filter(from_groups=True):
        names = groups_in(SocialAccount.objects.filter(user=member.user))
        _apply(system(principal.tenant), member.user, [each for each in left if each.name in names])


def groups_in(identities: Iterable[SocialAccount]) -> set[str]:
    """Some providers put them in the ID token, and others in the user info."""
    names: set[str] = set()
    for identity in identities:
        claims = identity.extra_data.get("id_token", {}) | identity.extra_data.get("userinfo", {})
        given = claims.get(settings.OIDC_GROUPS_CLAIM) or []
        names.update(map(str, given if isinstance(given, list) else [given]))
    return names


def matching_rules(names: set[str]) -> list[GroupRule]:
    every = GroupRule.objects.filter(tenant__deleted_at=None).select_related("tenant")
    return [rule for rule in every if rule.name in names]


@transaction.atomic
def follow_groups(user: User, names: set[str]) -> None:
    """Add, change and remove this person's memberships. Those that came by invitation are left alone."""
    by_tenant = defaultdict(list)
    for rule in matching_rules(names):
        by_tenant[rule.tenant].append(rule)
    held = user.memberships.filter(from_groups=True, tenant__deleted_at=None)
    for tenant in sorted({*by_tenant, *(member.tenant for member in held)}, key=lambda tenant: tenant.id):
        _apply(system(tenant), user, by_tenant[tenant])
    user.memberships.filter(from_groups=True).update(groups_confirmed_at=timezone.now())


def _apply(principal: Principal, user: User, matching: Sequence[GroupRule]) -> None:
    member: Membership | None = members(principal).filter(user=user).first()
    if member and not member.from_groups:
        return
    if not matching:
        if member:
            remove_member(principal, member.id, reason="groups")
        return
    role = next(role for role in _PRECEDENCE if any(rule.role == role for rule in matching))
    # Only that role's scopes: admin of one team and reviewer of all must not add up to admin of all.
    scopes = sorted({pattern for rule in matching if rule.role == role for pattern in rule.read})
    if member is None:
        add_member(principal, user, role, scopes, from_groups=True)
    elif (member.role, member.read) != (role, scopes):
        change_member(principal, member.id, Access.model_construct(role=role.value, scopes=scopes), by_groups=True)
