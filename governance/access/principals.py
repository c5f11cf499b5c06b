"""Who is acting, and what their role allows."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from uuid import UUID

from governance.access.grants import Grants, grants
from governance.access.policy import Policy, policy_of
from governance.errors import Forbidden
from governance.models import ApiKey, Membership, Role, Source, Tenant, User, trust

SYSTEM = "system"
OPERATOR = "operator"


class Can(Enum):
    """Each value completes "This role may not …"."""

    USE = "write or read memories"
    REVIEW = "review memories"
    ADMINISTER = "administer the tenant"
    AUDIT = "read audit records"


_ABILITIES: dict[str, frozenset[Can]] = {
    Role.AGENT: frozenset({Can.USE}),
    Role.REVIEWER: frozenset({Can.USE, Can.REVIEW}),
    Role.ADMIN: frozenset(Can),
    Role.AUDITOR: frozenset({Can.AUDIT}),
}


@dataclass(frozen=True)
class Principal:
    tenant: Tenant
    ref: str  # the opaque id that rows and audit events name it by
    role: str
    read: Grants
    write: Grants
    label: str
    person_id: UUID | None = None  # the member, or the key's owner
    max_source: str = Source.USER
    is_system: bool = False  # background work or an operator, rather than one of the tenant's members or keys

    @property
    def tenant_id(self) -> UUID:
        return self.tenant.id

    @cached_property
    def policy(self) -> Policy:
        return policy_of(self.tenant)

    def can(self, ability: Can) -> bool:
        return ability in _ABILITIES[self.role]

    def require(self, *any_of: Can) -> None:
        if _ABILITIES[self.role].isdisjoint(any_of):
            raise Forbidden(f"The {self.role} role may not {any_of[0].value}.")

    def require_read(self, scope: str) -> None:
        self.require(Can.USE)
        if not self.read.cover(scope):
            raise Forbidden(f"No grant to read the scope {scope}.")

    def require_write(self, scope: str) -> None:
        self.require(Can.USE)
        if not self.write.cover(scope):
            raise Forbidden(f"No grant to write to the scope {scope}.")

    def capped(self, source: str) -> str:
        """The source that a write gets when it claims this one."""
        return source if trust(source) <= trust(self.max_source) else self.max_source


def for_key(key: ApiKey) -> Principal:
    read, write = grants(key.read), grants(key.write)
    return Principal(key.tenant, f"key:{key.id}", key.role, read, write, key.name, key.owner_id, key.max_source)


def for_member(member: Membership) -> Principal:
    read, write = grants(member.read), grants(member.write)
    return Principal(
        member.tenant, f"user:{member.user_id}", member.role, read, write, member.user.email, member.user_id
    )


def system(tenant: Tenant, ref: str = SYSTEM) -> Principal:
    """Background work or, with OPERATOR, the command line on the server itself."""
    return Principal(tenant, ref, Role.ADMIN, grants("*"), grants("*"), ref.capitalize(), is_system=True)


def for_ref(tenant: Tenant, ref: str) -> Principal:
    """Whoever asked for a job, with the grants that they hold now."""
    kind, _, identifier = ref.partition(":")
    if ref in (SYSTEM, OPERATOR):
        return system(tenant, ref)
    if kind == "key" and (key := ApiKey.objects.filter(tenant=tenant, id=identifier, revoked_at=None).first()):
        return for_key(key)
    if kind == "user" and (member := Membership.objects.filter(tenant=tenant, user_id=identifier).first()):
        return for_member(member)
    raise Forbidden("The key or member that asked for this no longer has access.")


def labels(tenant: Tenant, refs: Iterable[str]) -> dict[str, str]:
    """Names to show for refs taken from this tenant's rows."""
    found = {ref: ref.capitalize() if ":" not in ref else ref for ref in refs}

    def ids(kind: str) -> list[str]:
        return [ref.removeprefix(kind) for ref in found if ref.startswith(kind)]

    for key_id, name in ApiKey.objects.filter(tenant=tenant, id__in=ids("key:")).values_list("id", "name"):
        found[f"key:{key_id}"] = name
    for user_id, email in User.objects.filter(id__in=ids("user:")).values_list("id", "email"):
        found[f"user:{user_id}"] = email
    return found
