"""API keys: made once, stored hashed, checked in the database on every request."""

import secrets
from datetime import datetime, timedelta
from typing import Self
from uuid import UUID

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import Field, model_validator

from governance.access import gate
from governance.access.delegation import Patterns, excess, require_authority_over
from governance.access.principals import Can, Principal, for_key, for_member
from governance.access.rates import count_request
from governance.access.redacting import redact_identifier
from governance.access.tenants import lock_tenant
from governance.access.vault import secret_digest
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, Invalid, Unauthenticated
from governance.inputs import Input, Moment, Name
from governance.limits import NAME_CHARS
from governance.models import ApiKey, Membership, Role, Source
from governance.models.prepared import prepared

PREFIX_CHARS = 10
LONGEST_LIFE = timedelta(days=36_500)
_LAST_USE_PRECISION = timedelta(minutes=1)
_SECONDS_BETWEEN_REFUSALS = 600


class NewKey(Input):
    role: Role
    name: Name | None = None
    read: Patterns = []
    write: Patterns = []
    owner: UUID | None = None  # a member's user id; by default nobody for an agent, else whoever makes the key
    max_source: Source = Source.USER
    expires_at: Moment | None = None

    @model_validator(mode="after")
    def _default_grants(self) -> Self:
        if not self.read and not self.write:
            if self.role == Role.AGENT:
                raise ValueError("an agent key needs at least one read or write grant")
            self.read = ["*"]
        if self.role != Role.AGENT:  # a reviewer who could read a scope but not act on it would be of no use
            self.read, self.write = self.read or self.write, self.write or self.read
        return self


class Rotation(Input):
    overlap_hours: float = Field(24, ge=0, le=30 * 24, description="How long the old secret goes on working.")


def keys(principal: Principal) -> QuerySet[ApiKey]:
    return gate.tenant_rows(principal, ApiKey, Can.AUDIT).select_related("owner")


def live() -> Q:
    return Q(revoked_at=None) & (Q(expires_at=None) | Q(expires_at__gt=timezone.now()))


def key_state(key: ApiKey) -> str:
    if key.revoked_at:
        return "revoked"
    if key.expires_at and key.expires_at <= timezone.now():
        return "expired"
    return "retiring" if key.successor else "active"


def create_key(principal: Principal, new: NewKey) -> tuple[ApiKey, str]:
    """The key and its secret, which cannot be had again."""
    key = ApiKey(tenant=principal.tenant, **new.model_dump(exclude={"name", "owner"}))
    key.owner_id = new.owner or (None if new.role == Role.AGENT else principal.person_id)
    require_authority_over(principal, key)
    if key.expires_at and key.expires_at <= timezone.now():
        raise Invalid("expires_at: must be in the future")
    key.name = redact_identifier(principal.tenant, new.name)[:NAME_CHARS] if new.name else ""
    return key, _issue(principal, key)


@transaction.atomic
def rotate_key(principal: Principal, key_id: UUID, rotation: Rotation) -> tuple[ApiKey, str]:
    """A key like this one, with a new secret and as long to live as this one had at first."""
    principal.require(Can.ADMINISTER)
    lock_tenant(principal.tenant)
    old, now = gate.one(keys(principal), key_id), timezone.now()
    require_authority_over(principal, old)
    if old.revoked_at or old.successor:
        raise Conflict(f"This key has already been {'revoked' if old.revoked_at else 'rotated'}.")
    new = ApiKey(tenant=principal.tenant, name=old.name, role=old.role, read=old.read, write=old.write)
    new.owner_id, new.max_source = old.owner_id, old.max_source
    new.expires_at = now + min(old.expires_at - old.created_at, LONGEST_LIFE) if old.expires_at else None
    secret = _issue(principal, new)
    overlap_end = now + timedelta(hours=rotation.overlap_hours)
    old.expires_at, old.successor = min(old.expires_at or overlap_end, overlap_end), new.id
    old.save(update_fields=["expires_at", "successor"])
    record(principal, "key.rotated", old.id, successor=new.id)
    return new, secret


@transaction.atomic
def _issue(principal: Principal, key: ApiKey) -> str:
    lock_tenant(principal.tenant)  # so that the owner is not being removed meanwhile
    if key.owner_id:
        owner = Membership.objects.filter(tenant=principal.tenant, user_id=key.owner_id).first()
        if owner is None:
            raise Invalid("owner: not a member of this tenant")
        if beyond := excess(for_member(owner), key):
            raise Invalid(f"owner: a key cannot reach further than its owner, who does not have {beyond}")
    secret = f"mak_{secrets.token_hex(24)}"
    key.prefix, key.digest = secret[:PREFIX_CHARS], secret_digest(secret)
    key.name = key.name or f"{key.role} key {key.prefix.removeprefix('mak_')}"
    key.save()
    record(principal, "key.created", key.id, role=key.role, owner=key.owner_id)
    return secret


@transaction.atomic
def revoke_key(principal: Principal, key: ApiKey, *, reason: str = "") -> None:
    require_authority_over(principal, key)
    if ApiKey.objects.filter(tenant=principal.tenant, id=key.id, revoked_at=None).update(revoked_at=timezone.now()):
        record(principal, "key.revoked", key.id, reason=reason)


@prepared
def _keys_with(digest: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.select_related("tenant").filter(digest=digest)


def authenticate(secret: str) -> Principal:
    """The principal behind a secret. Counts one request against its rate."""
    now = timezone.now()
    key = next(iter(_keys_with(secret_digest(secret))), None)
    if key is None:
        raise Unauthenticated("The API key is not valid.")
    if key.revoked_at:
        raise _refused(key, "key_revoked", "The API key has been revoked.")
    if key.expires_at and key.expires_at <= now:
        raise _refused(key, "key_expired", "The API key has expired.")
    if key.owner_id and _has_lapsed(key.tenant_id, key.owner_id):
        cause = "The key's owner has access through their groups, and must use single sign-on again to renew it."
        raise _refused(key, "owner_lapsed", cause)
    if key.tenant.suspended:
        raise Forbidden("The tenant is suspended.")
    principal = for_key(key)
    count_request(principal)
    if not key.last_used_at or now - key.last_used_at > _LAST_USE_PRECISION:
        ApiKey.objects.filter(id=key.id).update(last_used_at=now)
    return principal


@prepared
def _groups_confirmed_at(tenant_id: UUID, user_id: UUID) -> QuerySet[Membership, tuple[datetime | None]]:
    through_groups = Membership.objects.filter(tenant_id=tenant_id, user_id=user_id, from_groups=True)
    return through_groups.values_list("groups_confirmed_at")


def _has_lapsed(tenant_id: UUID, user_id: UUID) -> bool:
    """The provider does not say when someone leaves a group, so its word lasts only so long."""
    oldest = timezone.now() - timedelta(days=settings.OIDC_KEY_DAYS)
    return any(at is None or at < oldest for (at,) in _groups_confirmed_at(tenant_id, user_id))


def _refused(key: ApiKey, code: str, cause: str) -> Unauthenticated:
    """Its admins should know that it is still in use, but whoever has it must not be able to flood the log."""
    if cache.add(f"refused:{key.id}", True, timeout=_SECONDS_BETWEEN_REFUSALS):
        record(for_key(key), "request.refused", key.id, reason=code)
    return Unauthenticated(cause)
