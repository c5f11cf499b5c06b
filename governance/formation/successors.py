"""A new memory that takes the place of others: a merge, a move or a reviewer's edit."""

from collections.abc import Sequence
from typing import Any

from governance.access.principals import Principal
from governance.errors import Conflict
from governance.formation.drafts import Draft, identity_of, prepare_again
from governance.formation.inputs import FactInput, LinkInput, Write
from governance.formation.saving import Saved, save
from governance.language.phrases import any_phrase
from governance.lifecycle import states
from governance.models import (
    BLOCKED,
    Fact,
    Link,
    LinkKind,
    Memory,
    Status,
    Transition,
)


def draft_successor(principal: Principal, parents: Sequence[Memory], text: str, scope: str, **overrides: Any) -> Draft:
    """Send what the parents hold through the first half of a write. Where they differ, the last of them wins."""
    last = parents[-1]
    stays = scope == last.scope.name
    facts = [] if overrides.get("facts") == [] else _facts_of(parents, text)
    fields: dict[str, Any] = {
        "type": last.type,
        "source": last.source,
        "speaker": last.speaker or None,
        "tags": list(dict.fromkeys(tag for parent in parents for tag in parent.tags)),
        "metadata": {key: value for parent in parents for key, value in parent.metadata.items()},
        "importance": max(parent.importance for parent in parents),
        "observed_at": max(parent.observed_at for parent in parents),
        "valid_from": min(parent.valid_from for parent in parents),
        "facts": [
            FactInput.model_construct(**{name: getattr(each, name) for name in FactInput.model_fields})
            for each in facts
        ],
        "episode": last.episode.name if stays and last.episode else None,
    }
    # Not validated again: together, or with placeholders, stored values may pass a limit that each write kept.
    draft = prepare_again(principal, Write.model_construct(text=text, scope=scope, **fields | overrides), parents)

    memory = draft.memory
    ends = [parent.expires_at for parent in parents if parent.expires_at]
    memory.valid_to = memory.expires_at = max(ends) if len(ends) == len(parents) else None
    if draft.episode and last.episode:
        draft.episode = (last.episode.key, last.episode.name)
    if stays:
        draft.links += _links_of(parents)
    for copy, fact in zip(draft.facts, facts, strict=True):
        copy.source = fact.stated_by
        for name in ("value", "inferred", "confidence", "observed_at", "valid_from", *(["slot"] if stays else [])):
            setattr(copy, name, getattr(fact, name))
    _inherit_redactions(draft, parents)
    return draft


def save_successor(principal: Principal, draft: Draft, why: states.Why) -> Saved:
    """Store it so that `states.undo(why.cause)` withdraws it again. It may turn out to repeat a stored memory."""
    draft.cause, draft.reason = why.cause, why.reason
    (saved,) = save(principal, [draft])
    memory = saved.memory
    if not saved.created and memory.status in BLOCKED:
        raise Conflict(f"That scope already has a memory with this text, which is {memory.status}.")
    if saved.created:
        Transition.objects.create(
            tenant_id=memory.tenant_id,
            memory=memory,
            before=Status.REPLACED,
            after=memory.status,
            previous={"released": "False", "verdict": "none"},
            made_by=principal.ref,
            code="created",
            cause=why.cause,
        )
    return saved


def derived_from(parents: Sequence[Memory]) -> list[LinkInput]:
    return [LinkInput(kind=LinkKind.DERIVED_FROM, memory_id=parent.id) for parent in parents]


def _facts_of(parents: Sequence[Memory], text: str) -> list[Fact]:
    """Each statement once. Of rival values for a single-valued predicate, the latest that the text names, if any."""
    facts = list(Fact.objects.filter(memory__in=parents).select_related("memory").order_by("observed_at", "id"))
    single_valued = [fact for fact in facts if fact.single_valued]
    named = {value for value in {fact.object for fact in single_valued} if any_phrase([value]).search(text)}
    latest = {fact.slot: fact for fact in sorted(single_valued, key=lambda fact: fact.object in named)}
    kept = {}
    for fact in facts:
        winner = latest.get(fact.slot, fact)
        if fact.value == winner.value or fact.memory_id == winner.memory_id:
            kept[fact.slot, fact.value, (fact.observed_at, fact.stated_by) if fact.single_valued else None] = fact
    return list(kept.values())


def _links_of(parents: Sequence[Memory]) -> list[LinkInput]:
    links = Link.objects.filter(origin__in=parents, kind__in=(LinkKind.RELATED_TO, LinkKind.CAUSED_BY))
    return [LinkInput(kind=LinkKind(link.kind), memory_id=link.target_id) for link in links.exclude(target__in=parents)]


def _inherit_redactions(draft: Draft, parents: Sequence[Memory]) -> None:
    memory = draft.memory
    for parent in parents:
        for mark in parent.redactions:
            if mark not in memory.redactions and (mark["field"] != "text" or mark["placeholder"] in memory.text):
                memory.redactions.append(mark)
        if parent.text == memory.text:
            memory.content_hash = parent.content_hash
    memory.identity = identity_of(memory, draft.scope, draft.episode[0] if draft.episode else None)
