"""Finding a key or other writer by whatever a person has in hand."""

from uuid import UUID

from django.db.models import F, Q, QuerySet

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.errors import Invalid, NotFound
from governance.models import ApiKey, Evidence

_OFFERED = 200
_PREFIX_CHARS = 10


def as_uuid(given: str) -> UUID | None:
    try:
        return UUID(given)
    except ValueError:
        return None


def _keys(principal: Principal) -> QuerySet[ApiKey]:
    return gate.tenant_rows(principal, ApiKey, Can.REVIEW)


def find_key(principal: Principal, given: str) -> ApiKey | None:
    """By its id, `key:ID`, its name, or the start of its secret."""
    named = Q(id=as_uuid(given.removeprefix("key:"))) | Q(name=given) | Q(prefix=given[:_PREFIX_CHARS])
    found = list(_keys(principal).filter(named).select_related("tenant")[:2])
    if len(found) > 1:
        raise Invalid("key: several keys go by this name; give the key's id")
    return found[0] if found else None


def writer_ref(principal: Principal, given: str) -> str:
    """A key, or any other writer that provenance names: a member, the operator, or one from an export."""
    if key := find_key(principal, given):
        return f"key:{key.id}"
    if gate.scoped_rows(principal, Evidence, Can.REVIEW, "memory__scope__").filter(writer=given).exists():
        return given
    raise NotFound("There is no key or writer with this id or name.")


def key_choices(principal: Principal) -> list[tuple[str, str]]:
    """The keys that were used last, for a menu."""
    recent = _keys(principal).order_by(F("last_used_at").desc(nulls_last=True), "-id")[:_OFFERED]
    rows = sorted(recent.values_list("name", "id", "revoked_at"), key=lambda row: row[0].casefold())
    return [(f"key:{key_id}", f"{name} (revoked)" if revoked else name) for name, key_id, revoked in rows]
