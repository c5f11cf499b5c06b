"""The same text and type in the same scope is one memory with more evidence."""

from collections.abc import Sequence

from governance.formation.drafts import Draft
from governance.formation.enrich import entity_names, search_terms
from governance.models import ABSORBING, UNTRUSTED, Fact, Memory, RedactedValue, Status, trust
from governance.models.prepared import insert
from governance.storage.stores import store


def find_original(draft: Draft, same: Sequence[Memory]) -> Memory | None:
    """Which of the stored memories with the draft's identity it repeats, if any."""
    new = draft.memory
    others = [memory for memory in same if memory.id != new.replaces_id and memory.scope_id == new.scope_id]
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
        fact.memory = original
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
    """On a timeline it matters when a value was stated, so each statement is kept."""
    same = [each for each in known if (each.slot, each.value) == (fact.slot, fact.value)]
    return not same or (fact.single_valued and all(each.observed_at != fact.observed_at for each in same))
