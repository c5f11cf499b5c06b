"""What search knows of a memory besides its vector."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import QuerySet

from governance.hashing import keyed_digest
from governance.language.entities import entities, normalise_name
from governance.limits import NAME_CHARS
from governance.models import Entity, Fact, Memory, Mention
from governance.models.prepared import prepared
from governance.storage.terms import index_terms


def entity_names(memory: Memory, facts: Sequence[Fact]) -> list[str]:
    found = [*entities(memory.text), *(fact.subject for fact in facts)]
    found += [name for fact in facts for name in entities(fact.object)]
    if memory.speaker:
        found.append(memory.speaker)
    by_normal_form = {normalise_name(name): name for name in reversed(found) if len(name) <= NAME_CHARS}
    return [name for normal_form, name in by_normal_form.items() if normal_form]


def search_terms(memory: Memory, facts: Sequence[Fact], names: Sequence[str]) -> bytes:
    return index_terms(
        text=memory.text,
        speaker=memory.speaker,
        observed_at=memory.observed_at,
        entities=names,
        facts=[(fact.subject, fact.predicate, fact.object) for fact in facts],
        tags=memory.tags,
        metadata=memory.metadata,
    )


def entity_id(memory: Memory, name: str) -> UUID:
    return UUID(keyed_digest(memory.tenant_id, memory.scope_id, normalise_name(name))[:32])


@prepared
def _stored_entities(ids: list[UUID]) -> QuerySet[Entity, tuple[UUID]]:
    return Entity.objects.filter(id__in=ids).values_list("id")


def mention_rows(named: Iterable[tuple[Memory, str]]) -> list[Entity | Mention]:
    """The mentions to insert, after the entities that are new to their scopes."""
    mentions = [(memory, name, entity_id(memory, name)) for memory, name in named]
    known = {stored for (stored,) in _stored_entities(list({key for _, _, key in mentions}))}
    new = {
        key: Entity(id=key, tenant_id=memory.tenant_id, scope_id=memory.scope_id, name=name)
        for memory, name, key in reversed(mentions)
        if key not in known
    }
    return [*new.values(), *(Mention(entity_id=key, memory_id=memory.id) for memory, _, key in mentions)]
