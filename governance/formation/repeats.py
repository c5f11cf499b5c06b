"""The same text and type in the same scope is one memory with more evidence."""

from collections import defaultdict
from collections.abc import Container, Sequence
from uuid import UUID

from django.db.models import F, Q, QuerySet

from governance.formation.drafts import Draft
from governance.formation.enrich import entity_names, search_terms
from governance.inference.judge.lossless import plain_form
from governance.models import ABSORBING, BLOCKED, ENDED, UNTRUSTED, Fact, Memory, RedactedValue, Status, trust
from governance.models.prepared import insert, prepared
from governance.storage.stores import store


@prepared
def _same_as(identities: list[str]) -> QuerySet[Memory]:
    merged_away = Q(status=Status.REPLACED, superseded_by=F("superseded_by__lineage"))
    same = Memory.objects.filter(Q(status__in=(*ABSORBING, *ENDED)) | merged_away, identity__in=identities)
    return same.select_related("scope", "episode")


def stored_like(drafts: Sequence[Draft]) -> dict[str, list[Memory]]:
    """By identity, what the drafts may repeat."""
    stored: dict[str, list[Memory]] = defaultdict(list)
    last_replaced = {}
    for memory in sorted(_same_as(list({draft.memory.identity for draft in drafts})), key=lambda memory: memory.id):
        if memory.status == Status.REPLACED:
            last_replaced[memory.identity] = memory
        else:
            stored[memory.identity].append(memory)
    for identity, memory in last_replaced.items():
        if not stored[identity] and (respelt := _respelt(memory)).status in ABSORBING:
            stored[identity].append(respelt)
    return stored


def _respelt(memory: Memory) -> Memory:
    """The memory that has this one's words now, after merges that changed only their spelling."""
    words, seen = plain_form(memory.text), set()
    while memory.status == Status.REPLACED and memory.superseded_by_id and memory.id not in seen:
        seen.add(memory.id)
        successor = Memory.objects.select_related("scope", "episode").filter(id=memory.superseded_by_id).first()
        if successor and successor.type == memory.type and plain_form(successor.text) == words:
            memory = successor
    return memory


def takes_effect(draft: Draft, same: Sequence[Memory]) -> bool:
    return not draft.findings and not any(memory.status in BLOCKED for memory in same)


def find_original(draft: Draft, same: Sequence[Memory], leaving: Container[UUID | None]) -> Memory | None:
    """Which of the stored memories with the draft's identity it repeats, if any. Its batch replaces those `leaving`."""
    new = draft.memory
    staying = (memory for memory in same if memory.id != new.replaces_id and memory.id not in leaving)
    others = [memory for memory in staying if memory.scope_id == new.scope_id]
    for memory in sorted(others, key=lambda memory: memory.live_identity is None):
        if memory.status in ABSORBING:
            outlived = memory.status == Status.ACTIVE and memory.valid_to and memory.valid_to <= new.valid_from
            about_an_earlier_time = new.valid_to and new.valid_to <= memory.valid_from
            if memory.status != Status.ACTIVE or not (outlived or about_an_earlier_time):
                return memory
        elif memory.observed_at == new.observed_at:
            return memory  # the same past observation, sent again
    return None


def absorb(original: Memory, draft: Draft) -> None:
    """Keep what a repeat adds: its tags, metadata keys, facts and a longer validity.

    A repeat that would itself be held, or that comes from an untrusted source to a trusted memory, adds nothing.
    """
    repeat = draft.memory
    if original.status != Status.ACTIVE or draft.findings or trust(repeat.source) == UNTRUSTED < trust(original.source):
        draft.facts.clear()
        return
    facts = list(original.facts.all()) if draft.facts else []
    new_facts = [fact for fact in draft.facts if _is_news(fact, facts)]
    for fact in new_facts:
        fact.memory, fact.source = original, fact.stated_by
    fields = {
        "tags": list(dict.fromkeys([*original.tags, *repeat.tags])),
        "metadata": repeat.metadata | original.metadata,
        "valid_from": min(original.valid_from, repeat.valid_from),
    }
    if original.expires_at and not original.superseded_by_id:
        fields["valid_to"] = fields["expires_at"] = repeat.expires_at and max(original.expires_at, repeat.expires_at)
    changed = [name for name, value in fields.items() if value != getattr(original, name)]
    if not changed and not new_facts:
        return

    for name in changed:
        setattr(original, name, fields[name])
    known = set(original.redacted_values.values_list("digest", flat=True))
    insert([*new_facts, *(RedactedValue(memory=original, digest=digest) for digest in draft.digests - known)])
    facts = list(original.facts.all())
    original.terms = search_terms(original, facts, entity_names(original, facts))
    original.revision = repeat.revision
    original.save(update_fields=[*changed, "terms", "revision"])
    store().save(list(original.embeddings.all()))


def _is_news(fact: Fact, known: Sequence[Fact]) -> bool:
    """On a timeline it matters when a value was stated and by whom, so each statement is kept."""
    same = [each for each in known if (each.slot, each.value) == (fact.slot, fact.value)]
    as_trusted = (each for each in same if trust(each.stated_by) >= trust(fact.stated_by))
    return not same or (fact.single_valued and all(each.observed_at != fact.observed_at for each in as_trusted))
