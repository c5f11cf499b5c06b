"""API keys: made once, stored hashed, checked in the database on every request."""

import hashlib
import secrets
from datetime import timedelta
from typing import Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import model_validator

from governance.access.grants import Pattern
from governance.access.principals import Can, Principal, for_key
from governance.access.rates import count_request
from governance.audit.record import record
from governance.errors import Forbidden, Invalid, Unauthenticated
from governance.inputs import Input, Moment, Name
from governance.models import ApiKey, Membership, Role, Source
from governance.models.prepared import prepared

_LAST_USE_PRECISION = timedelta(minutes=1)


class NewKey(Input):
    role: Role
    name: Name | None = None
    read: list[Pattern] = []
    write: list[Pattern] = []
    owner: UUID | None = None  # a member's user id; by default whoever makes the key
    max_source: Source = Source.USER
    expires_at: Moment | None = None

    @model_validator(mode="after")
    def _default_grants(self) -> Self:
        if not self.read and not self.write:
            if self.role == Role.AGENT:
                raise ValueError("an agent key needs at least one read or write grant")
            self.read, self.write = ["*"], ["*"]
        return self


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_key(principal: Principal, new: NewKey) -> tuple[ApiKey, str]:
    """The key and its secret, which cannot be had again."""
    principal.require(Can.ADMINISTER)
    if new.owner and not Membership.objects.filter(tenant=principal.tenant, user_id=new.owner).exists():
        raise Invalid("owner: not a member of this tenant")
    secret = f"mak_{secrets.token_hex(24)}"
    key = ApiKey.objects.create(
        tenant=principal.tenant,
        name=new.name or f"{new.role} key {secret[4:10]}",
        prefix=secret[:10],
        digest=_digest(secret),
        owner_id=new.owner or principal.person_id,
        **new.model_dump(exclude={"name", "owner"}),
    )
    record(principal, "key.created", key.id, role=key.role)
    return key, secret


@transaction.atomic
def revoke_key(principal: Principal, key: ApiKey, *, reason: str = "") -> None:
    principal.require(Can.ADMINISTER)
    if ApiKey.objects.filter(tenant=principal.tenant, id=key.id, revoked_at=None).update(revoked_at=timezone.now()):
        record(principal, "key.revoked", key.id, reason=reason)


@prepared
def _keys_with(digest: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.select_related("tenant").filter(digest=digest)


def authenticate(secret: str) -> Principal:
    """The principal behind a secret. Counts one request against its rate."""
    now = timezone.now()
    key = next(iter(_keys_with(_digest(secret))), None)
    if key is None:
        raise Unauthenticated("The API key is not valid.")
    if key.revoked_at:
        raise Unauthenticated("The API key has been revoked.")
    if key.expires_at and key.expires_at <= now:
        raise Unauthenticated("The API key has expired.")
    if key.tenant.suspended:
        raise Forbidden("The tenant is suspended.")
    principal = for_key(key)
    count_request(principal)
    if not key.last_used_at or now - key.last_used_at > _LAST_USE_PRECISION:
        ApiKey.objects.filter(id=key.id).update(last_used_at=now)
    return principal
