"""Which stored memories a new one is compared with."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from governance.inference.judge import worth_judging
from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Memory, Mention, Scope, Status
from governance.models.prepared import prepared
from governance.storage.stores import store

_SPARE = 4  # neighbours whose own turn is still to come are passed over, and compare themselves with this one then
_MENTIONS_OF_AN_ENTITY = 50
_ENTITIES = 5


class Pair(NamedTuple):
    older: Memory
    newer: Memory
    cosine: float


@prepared
def _vector_of(memory_id: UUID) -> QuerySet[Embedding, tuple[bytes | memoryview]]:
    # The judge was trained on the default model's cosines, whichever model the tenant recalls with.
    return Embedding.objects.filter(memory_id=memory_id, model=DEFAULT_MODEL).values_list("vector")


@prepared
def _entities_of(memory_id: UUID) -> QuerySet[Mention, tuple[UUID]]:
    return Mention.objects.filter(memory_id=memory_id).values_list("entity_id")[:_ENTITIES]


@prepared
def _latest_mentions(entity_id: UUID) -> QuerySet[Mention, tuple[UUID]]:
    return Mention.objects.filter(entity_id=entity_id).order_by("-id").values_list("memory_id")[:_MENTIONS_OF_AN_ENTITY]


@prepared
def _active(ids: list[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(id__in=ids, status=Status.ACTIVE)


def pairs_for(memory: Memory, org: Scope | None, count: int, also_done: Collection[UUID]) -> list[Pair]:
    """Its nearest neighbours, those that share its entities, and the nearest in `org`, less what cheap tests clear."""
    vectors = [bytes(vector) for (vector,) in _vector_of(memory.id)]
    if not vectors:
        return []
    sharing = {str(other) for (entity,) in _entities_of(memory.id) for (other,) in _latest_mentions(entity)}
    searches: list[tuple[Scope, set[str] | None]] = [(memory.scope, None)]
    if len(sharing) > 1:
        searches.append((memory.scope, sharing))
    if org and org.id != memory.scope_id:
        searches.append((org, None))
    found = [store().nearest(scope, vectors[0], memory.type, count * _SPARE, among) for scope, among in searches]
    stored = {str(other.id): other for other in _active(list({UUID(key) for each in found for key, _ in each}))}

    pairs = {}
    for neighbours in found:
        done = [(stored[key], cosine) for key, cosine in neighbours if _is_done(stored.get(key), memory, also_done)]
        for other, cosine in done[:count]:
            older, newer = sorted((memory, other), key=lambda each: (each.observed_at, each.id))
            pairs[other.id] = Pair(older, newer, cosine)
    return [pair for pair in pairs.values() if _could_clash(pair) and worth_judging(*texts(pair))]


def texts(pair: Pair) -> tuple[str, str, float]:
    return pair.older.text, pair.newer.text, pair.cosine


def _is_done(other: Memory | None, memory: Memory, also_done: Collection[UUID]) -> bool:
    if other is None or other.id == memory.id:
        return False
    return other.consolidated or other.id in also_done or other.scope_id != memory.scope_id


def _could_clash(pair: Pair) -> bool:
    both: Sequence[Memory] = pair[:2]
    if len({memory.speaker for memory in both} - {""}) > 1:
        return False
    start = max(memory.valid_from for memory in both)
    return all(memory.valid_to is None or memory.valid_to > start for memory in both)
