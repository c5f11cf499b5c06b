"""Answering a caller: the check in the database, and the record of who was shown what."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel

from governance.access.describe import DESCRIBED, MemoryView, describe
from governance.access.principals import Principal
from governance.access.scopes import scopes_named
from governance.audit.record import event
from governance.lifecycle.timeline import holds_at
from governance.models import ONCE_TRUE, Memory, Recall, RecallHit, Scope, Status
from governance.models.prepared import insert, prepared

Hit = dict[str, Any]


class HitView(MemoryView):
    score: float
    evidence: dict[str, float]


class AnswerView(BaseModel):
    recall_id: UUID
    card: str
    items: list[HitView]


def readable_scopes(principal: Principal, names: Sequence[str]) -> list[Scope]:
    for name in names:
        principal.require_read(name)
    return scopes_named(principal.tenant_id, list(dict.fromkeys(names)))


@prepared
def _memories(ids: list[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(id__in=ids).select_related("episode").only(*DESCRIBED, "episode__name")


def confirmed(
    principal: Principal, scopes: Sequence[Scope], ids: list[UUID], now: datetime, as_of: datetime | None = None
) -> dict[UUID, Hit]:
    """The candidates whose scope, state and validity the database confirms."""
    scopes_by_id = {scope.id: scope for scope in scopes}
    moment, statuses = (as_of, ONCE_TRUE) if as_of else (now, (Status.ACTIVE,))
    memories = []
    for memory in _memories(ids):
        valid = memory.valid_from <= moment and (memory.valid_to is None or moment < memory.valid_to)
        if memory.scope_id in scopes_by_id and memory.status in statuses and valid:
            memory.scope = scopes_by_id[memory.scope_id]
            memories.append(memory)
    return {hit["id"]: hit for hit in describe(principal, memories) if not as_of or holds_at(hit["facts"], as_of)}


def record_answer(principal: Principal, recall: Recall, scopes: Sequence[Scope], hits: Sequence[Hit]) -> None:
    recall.tenant_id, recall.reader = principal.tenant_id, principal.ref
    recall.scopes, recall.hit_count = [str(scope.id) for scope in scopes], len(hits)
    shown = [
        RecallHit(recall_id=recall.id, memory_id=hit["id"], rank=rank, score=hit["score"])
        for rank, hit in enumerate(hits, 1)
    ]
    action = "recall.answered" if recall.query else "context.answered"
    insert([recall, *shown, event(principal, action, recall.id, memories=[hit["id"] for hit in hits])])
