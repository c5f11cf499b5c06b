"""The one gate: every queryset of a tenant's rows starts here."""

from typing import TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from governance.access.principals import Can, Principal
from governance.errors import NotFound
from governance.models import ERASED_SCOPE, ONCE_TRUE, Memory, Scope, Status

RowT = TypeVar("RowT", bound=Model)

_WITHDRAWN = (Status.SUPPRESSED, Status.FORGOTTEN, Status.ERASED)


def tenant_rows(principal: Principal, model: type[RowT], *any_of: Can) -> QuerySet[RowT]:
    """Rows that belong to the tenant as a whole, such as keys or audit events."""
    principal.require(*any_of)
    return model._default_manager.filter(tenant_id=principal.tenant_id)


def scoped_rows(principal: Principal, model: type[RowT], ability: Can, path: str = "scope__") -> QuerySet[RowT]:
    """Rows in the scopes that the principal may read. `path` leads from the model to its scope."""
    return tenant_rows(principal, model, ability).filter(principal.read.condition(path))


def scopes(principal: Principal) -> QuerySet[Scope]:
    return scoped_rows(principal, Scope, Can.USE, path="").exclude(kind=ERASED_SCOPE)


def memories(principal: Principal) -> QuerySet[Memory]:
    """Reviewers see every state. Agents see what is or was true, and its earlier wordings."""
    rows = scoped_rows(principal, Memory, Can.USE)
    if principal.can(Can.REVIEW):
        return rows
    if principal.read.everything:  # no other grant reaches a scope whose erasure has begun
        rows = rows.exclude(scope__kind=ERASED_SCOPE)
    # Its own versions, and those of the memory that it was merged into.
    successor = OuterRef("superseded_by")
    versions = Memory.objects.filter(Q(lineage=OuterRef("lineage")) | Q(lineage=successor) | Q(id=successor))
    lives_on = Exists(versions.filter(status__in=ONCE_TRUE, scope=OuterRef("scope")))
    withdrawn = Exists(versions.filter(status__in=_WITHDRAWN))
    return rows.filter(Q(status__in=ONCE_TRUE) | Q(lives_on, ~withdrawn, status=Status.REPLACED, released=True))


def scopes_in_use(principal: Principal) -> QuerySet[Scope]:
    return scopes(principal).filter(Exists(memories(principal).filter(scope=OuterRef("id"))))


def may_recall(principal: Principal, scope: str, status: str) -> bool:
    """For the far end of a link, which is named only to those who could be shown it."""
    return status in ONCE_TRUE and principal.read.cover(scope)


def one(rows: QuerySet[RowT], row_id: UUID | str) -> RowT:
    """A row that is hidden gets the same answer as one that does not exist."""
    if row := rows.filter(pk=row_id).first():
        return row
    raise NotFound(f"There is no {rows.model._meta.verbose_name} with this id.")


def memory(principal: Principal, memory_id: UUID | str) -> Memory:
    return one(memories(principal).select_related("scope", "episode"), memory_id)
