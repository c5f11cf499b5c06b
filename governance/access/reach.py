"""Scopes, with how much each holds and who can reach it. None of this is memory text, so auditors may see it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet

from governance.access import gate
from governance.access.keys import keys, live
from governance.access.members import members
from governance.access.principals import Can, Principal, for_key, for_member
from governance.models import ERASED_SCOPE, Memory, Scope


def listed_scopes(principal: Principal) -> QuerySet[Scope]:
    return gate.scoped_rows(principal, Scope, Can.AUDIT, path="").exclude(kind=ERASED_SCOPE)


def describe_scopes(principal: Principal, scopes: Sequence[Scope]) -> list[dict[str, Any]]:
    counts: dict[UUID, Counter[str]] = defaultdict(Counter)
    rows = gate.scoped_rows(principal, Memory, Can.AUDIT).filter(scope__in=scopes)
    for scope_id, status, count in rows.values_list("scope_id", "status").annotate(Count("id")).order_by():
        counts[scope_id][status] = count
    holders = _holders(principal)
    return [
        {
            "id": scope.id,
            "name": scope.name,
            "kind": scope.kind,
            "created_at": scope.created_at,
            "memories": dict(counts[scope.id]),
            "reached_by": [way for holder in holders if (way := _way_in(holder, scope.name))],
        }
        for scope in scopes
    ]


def _holders(principal: Principal) -> list[Principal]:
    people = map(for_member, members(principal).order_by("user__email"))
    working_keys = map(for_key, keys(principal).filter(live()).select_related("tenant").order_by("name"))
    return [holder for holder in (*people, *working_keys) if holder.can(Can.USE)]


def _way_in(holder: Principal, scope: str) -> dict[str, Any] | None:
    read, write = holder.read.cover(scope), holder.write.cover(scope)
    if not (read or write):
        return None
    return {"ref": holder.ref, "name": holder.label, "role": holder.role, "read": read, "write": write}
