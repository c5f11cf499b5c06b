"""Reading memories by id or as a list, rather than by question."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance.access import gate
from governance.access.describe import describe
from governance.access.grants import ScopeName
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.formation.drafts import episode_reference
from governance.inputs import Input, Name
from governance.models import Memory, MemoryType, Status
from governance.storage.stores import store


class MemoryFilter(Input):
    scope: ScopeName | None = None
    status: Status | None = None
    type: MemoryType | None = None
    tag: Name | None = None
    episode: Name | None = None
    lineage: UUID | None = None


def matching(principal: Principal, wanted: MemoryFilter) -> QuerySet[Memory]:
    rows = gate.memories(principal).select_related("scope", "episode")
    if not (wanted.status or wanted.lineage or principal.can(Can.REVIEW)):
        rows = rows.exclude(status=Status.REPLACED)
    if wanted.scope:
        principal.require_read(wanted.scope)
        rows = rows.filter(scope__in=gate.scopes(principal).filter(name=wanted.scope))
    if wanted.episode:
        rows = rows.filter(episode__key=episode_reference(principal.tenant, wanted.episode)[0])
    if wanted.tag:
        rows = store().tagged(rows, redact(principal.tenant, wanted.tag))
    return rows.filter(**wanted.model_dump(include={"status", "type", "lineage"}, exclude_none=True))


def record_view(principal: Principal, memory_ids: Sequence[UUID]) -> None:
    """Every answer or page that shows memory text, other than a recall, calls this before it is sent."""
    if len(memory_ids) == 1:
        record(principal, "memory.viewed", memory_ids[0])
    elif memory_ids:
        record(principal, "memories.viewed", principal.tenant_id, memories=list(memory_ids))


@transaction.atomic
def show(principal: Principal, memories: Sequence[Memory]) -> list[dict[str, Any]]:
    record_view(principal, [memory.id for memory in memories])
    return describe(principal, memories)
