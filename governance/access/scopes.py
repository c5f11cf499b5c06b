"""Finding, making and locking scopes."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from governance.access.grants import kind_of
from governance.models import Scope, Tenant
from governance.models.prepared import increment, prepared


@prepared
def scopes_named(tenant_id: UUID, names: list[str]) -> QuerySet[Scope]:
    return Scope.objects.filter(tenant_id=tenant_id, name__in=names)


def lock_scopes(scopes: Iterable[Scope]) -> dict[UUID, int]:
    """Start a change to these scopes' memories, and return the revision to stamp the changed rows with.

    Other changes to the same scopes wait until this transaction ends, so what is read afterwards stays true.
    """
    by_id = {scope.id: scope for scope in scopes}
    return {scope_id: increment(by_id[scope_id], "revision") for scope_id in sorted(by_id)}


def open_scopes(tenant: Tenant, names: Iterable[str]) -> dict[str, Scope]:
    """Lock the scopes of a write, making those that it is the first for."""
    wanted = sorted(set(names))
    scopes = {scope.name: scope for scope in scopes_named(tenant.id, wanted)}
    for name in wanted:
        if name not in scopes:
            scopes[name], _ = Scope.objects.get_or_create(tenant=tenant, name=name, defaults={"kind": kind_of(name)})
    lock_scopes(scopes.values())
    return scopes
