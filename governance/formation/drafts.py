"""The first half of a write: redact, enrich, scope, embed and apply policy. It stores nothing.

It runs models, so it must not run inside a transaction.
"""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone
from uuid_utils.compat import uuid7

from governance.access import gate
from governance.access.principals import Principal
from governance.access.redacting import redact_actor, redact_identifier, redactor_of
from governance.errors import Invalid
from governance.formation import admission
from governance.formation.enrich import entity_names, search_terms
from governance.formation.inputs import FactInput, LinkInput, Write
from governance.formation.lessons import lessons_of
from governance.hashing import keyed_digest
from governance.inference.embedder import default_encoder
from governance.inference.names import DEFAULT_MODEL
from governance.inference.parallel import in_parallel
from governance.inference.vectors import embed
from governance.models import LASTING, Fact, Memory, MemoryType, RedactedValue, Status, Tenant, Verdict
from governance.redaction import Mark
from governance.redaction.placeholders import digests_in
from governance.storage.terms import quantise

_COLUMN_CHARS = 400  # placeholders can make a name longer than it was


@dataclass
class Draft:
    """An unsaved memory with all that belongs to it. Callers may adjust it before `save`."""

    memory: Memory
    scope: str
    episode: tuple[str, str] | None  # key and name
    facts: list[Fact]
    entities: list[str]
    links: list[LinkInput]
    digests: set[str]
    actor: dict[str, str]
    vectors: dict[str, bytes] = field(default_factory=dict)
    findings: list[dict[str, Any]] = field(default_factory=list)  # why it is held
    spans: list[dict[str, int]] = field(default_factory=list)
    opens_case: bool = True  # false if the caller puts a held memory in a case itself
    batch: UUID | None = None
    cause: UUID | None = None  # of the changes that saving makes to other memories, for `states.undo`
    reason: str = ""  # for replacing an earlier version

    def approve(self) -> None:
        """For text that a reviewer wrote or has already let through."""
        if self.memory.status == Status.QUARANTINED:
            self.memory.verdict = Verdict.APPROVED
        self.memory.status, self.findings = Status.ACTIVE, []


class _Redacting:
    """Redacts the fields of one write, and keeps the marks."""

    def __init__(self, tenant: Tenant, known: Collection[str]) -> None:
        self._redactor, self._known = redactor_of(tenant), known
        self.marks: list[tuple[str, Mark]] = []

    def text(self, name: str, value: str) -> tuple[str, list[str]]:
        """The redacted text, and the digests of the values that it no longer shows."""
        redacted = self._redactor.text(value)
        self.marks += [(name, mark) for mark in redacted.marks]
        return redacted.text, self.digests_of(redacted.text, [mark.digest for mark in redacted.marks])

    def digests_of(self, text: str, removed_now: list[str]) -> list[str]:
        return digests_in(text, [*self._known, *removed_now]) if self._known else removed_now

    def json(self, name: str, value: Any) -> Any:
        value, marks = self._redactor.json(value)
        self.marks += [(name, mark) for mark in marks]
        return value


def episode_reference(tenant: Tenant, given: str) -> tuple[str, str]:
    """The key that finds an episode by the caller's id, and the name to show for it."""
    return keyed_digest(tenant.id, "episode", given), redact_identifier(tenant, given)[:_COLUMN_CHARS]


def content_hash_of(tenant_id: UUID, redacted_text: str, digests: list[str]) -> str:
    """The digests tell apart values whose short placeholders happen to be the same."""
    return keyed_digest(tenant_id, unicodedata.normalize("NFC", redacted_text).split(), digests)


def identity_of(memory: Memory, scope: str, episode_key: str | None) -> str:
    occasion = (episode_key, memory.observed_at) if memory.type == MemoryType.EPISODIC else None
    address = [memory.address] if memory.address else []
    return keyed_digest(memory.tenant_id, scope, memory.type, memory.content_hash, occasion, *address)


def prepare(principal: Principal, write: Write) -> Draft:
    return prepare_all(principal, [write])[0]


def prepare_again(principal: Principal, write: Write, stored: Sequence[Memory]) -> Draft:
    """From what these memories hold. Their placeholders count as the values that they stand for."""
    known = set(RedactedValue.objects.filter(memory__in=stored).values_list("digest", flat=True))
    (draft,) = prepare_all(principal, [write], known_digests=known)
    draft.digests |= known
    return draft


def prepare_all(
    principal: Principal, writes: Sequence[Write], *, inferred_facts: bool = False, known_digests: Collection[str] = ()
) -> list[Draft]:
    drafts = [_redacted(principal, write, inferred_facts, known_digests) for write in writes]
    for draft, write in zip(drafts, writes, strict=True):
        draft.entities = entity_names(draft.memory, draft.facts)
        draft.memory.terms = search_terms(draft.memory, draft.facts, draft.entities)
        _check_references(principal, draft.memory, write)

    if (model := principal.tenant.embedding_model) != DEFAULT_MODEL:
        for draft, vector in zip(drafts, embed(model, [draft.memory.text for draft in drafts]), strict=True):
            draft.vectors[model] = quantise(vector)
    lessons_of(principal.tenant)  # loaded here, since the threads below must not use the database
    return list(in_parallel(partial(_embed_and_judge, principal), drafts))


def _embed_and_judge(principal: Principal, draft: Draft) -> Draft:
    encoded = default_encoder().encode(draft.memory.text)
    draft.vectors[DEFAULT_MODEL] = quantise(encoded.vector)
    fields = admission.screened_fields(draft.memory, draft.facts, draft.episode[1] if draft.episode else "")
    draft.memory.status, draft.findings = admission.judge(principal, draft.memory, draft.scope, encoded, fields)
    return draft


def _check_references(principal: Principal, memory: Memory, write: Write) -> None:
    principal.require_write(write.scope)
    earlier = gate.memory(principal, write.replaces) if write.replaces else None
    if earlier and earlier.scope.name != write.scope:
        raise Invalid("replaces: an edit must stay in the scope of the memory that it replaces")
    memory.replaces = earlier
    memory.lineage = earlier.lineage if earlier else memory.id
    for link in write.links:
        gate.memory(principal, link.memory_id)


def _redacted(principal: Principal, write: Write, inferred_facts: bool, known_digests: Collection[str]) -> Draft:
    tenant, redacting = principal.tenant, _Redacting(principal.tenant, known_digests)
    text, digests = redacting.text("text", write.text)
    now = timezone.now()
    observed_at = min(write.observed_at or now, now)  # the caller's clock may run a little ahead
    valid_from = write.valid_from or observed_at
    expires_at = write.valid_to or _end_of_life(principal, write.type, max(valid_from, now))
    memory = Memory(
        id=uuid7(),
        created_at=now,
        tenant_id=tenant.id,
        text=text,
        type=write.type,
        source=principal.capped(write.source),
        speaker=redacting.text("speaker", write.speaker)[0][:_COLUMN_CHARS] if write.speaker else "",
        tags=list(dict.fromkeys(redacting.text("tags", tag)[0] for tag in write.tags)),
        metadata=redacting.json("metadata", write.metadata) if write.metadata else {},
        importance=write.importance,
        writer=principal.ref,
        policy_version=tenant.policy_version,
        observed_at=observed_at,
        valid_from=valid_from,
        valid_to=expires_at,
        expires_at=expires_at,
        content_hash=content_hash_of(tenant.id, text, digests),
        consolidated=write.type not in LASTING,
    )
    facts = [_fact(memory, write.scope, each, redacting, inferred_facts) for each in write.facts]
    episode = episode_reference(tenant, write.episode) if write.episode else None
    memory.identity = identity_of(memory, write.scope, episode[0] if episode else None)
    memory.redactions = [
        {"field": name, "kind": mark.kind, "placeholder": mark.placeholder} for name, mark in redacting.marks
    ]
    all_digests = {mark.digest for _, mark in redacting.marks}
    return Draft(memory, write.scope, episode, facts, [], write.links, all_digests, redact_actor(tenant, write.actor))


def _end_of_life(principal: Principal, kind: MemoryType, start: datetime) -> datetime | None:
    days = principal.policy.lifetime_days.get(kind)
    return start + min(timedelta(days=days), datetime.max.replace(tzinfo=start.tzinfo) - start) if days else None


def _fact(memory: Memory, scope: str, given: FactInput, redacting: _Redacting, inferred: bool) -> Fact:
    subject, subject_digests = redacting.text("facts", given.subject)
    predicate, _ = redacting.text("facts", given.predicate)
    # The predicate is the context that tells a password or an account number from any other value.
    marks_before = len(redacting.marks)
    (value,) = redacting.json("facts", {predicate: given.object}).values()
    value_digests = redacting.digests_of(value, [mark.digest for _, mark in redacting.marks[marks_before:]])
    relation = _folded(predicate.replace("_", " "))
    return Fact(
        tenant_id=memory.tenant_id,
        memory=memory,
        subject=subject[:_COLUMN_CHARS],
        predicate=predicate[:_COLUMN_CHARS],
        object=value,
        slot=keyed_digest(memory.tenant_id, scope, _folded(subject), subject_digests, relation),
        value=keyed_digest(memory.tenant_id, _folded(value), value_digests),
        single_valued=given.single_valued,
        inferred=inferred,
        observed_at=memory.observed_at,
        valid_from=memory.valid_from,
    )


def _folded(name: str) -> list[str]:
    return unicodedata.normalize("NFC", name).casefold().split()
