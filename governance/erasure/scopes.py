"""Erasing a scope's name, which may itself be personal, and what hangs from the scope rather than its memories."""

from uuid import UUID

from governance.access.principals import Principal
from governance.access.scopes import lock_scopes
from governance.erasure.fixtures import remove_fixtures_of
from governance.erasure.sweeping import to_delete
from governance.models import (
    ERASED_SCOPE,
    ApiKey,
    Episode,
    GroupRule,
    Hold,
    Invitation,
    Membership,
    Message,
    Profile,
    SavedFilter,
    Scope,
)
from governance.transfer.retention import erase_traces


def retire(principal: Principal, name: str, scope: Scope | None) -> None:
    """From here on no grant reaches it by name, and a write to that name starts a new scope."""
    if scope:
        lock_scopes([scope])
        erase_traces(principal.tenant, scope)
        Scope.objects.filter(id=scope.id).update(name=f"{ERASED_SCOPE}:{scope.id}", kind=ERASED_SCOPE)
    Hold.objects.filter(tenant=principal.tenant, scope=name).update(scope=ERASED_SCOPE, reason="")


def withdraw_grants(tenant_id: UUID, name: str) -> None:
    """Only for a person. An emptied scope may be used again, by the keys that were granted it."""
    for model in (Membership, ApiKey, Invitation, GroupRule):
        for row in model.objects.filter(tenant_id=tenant_id):
            if name in row.read or name in row.write:
                kept = {side: [each for each in getattr(row, side) if each != name] for side in ("read", "write")}
                model.objects.filter(id=row.id).update(**kept)


def remove_remains(scope_id: UUID) -> None:
    Profile.objects.filter(scope_id=scope_id).delete()
    remove_fixtures_of(scope_id)
    SavedFilter.objects.filter(scope_id=scope_id).delete()
    for model, path in ((Message, "episode__scope_id"), (Episode, "scope_id")):
        for rows in to_delete(model.objects.filter(**{path: scope_id})):
            rows.delete()
