"""Taking newly redacted values out of stored rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, Model

from governance.access.principals import Principal
from governance.access.redacting import redact_identifier, redactor_of
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.erasure.holds import held
from governance.erasure.people import NOTES
from governance.erasure.queries import held_scope_ids
from governance.erasure.running import is_note_held
from governance.erasure.wiping import KEPT, drop_mentions
from governance.evolution.profiles import forget_wording
from governance.formation.drafts import Draft, identity_of, prepare_again
from governance.formation.enrich import mention_rows
from governance.formation.inputs import FactInput, Write
from governance.lifecycle import states
from governance.lifecycle.verdicts import announce_verdict
from governance.models import Embedding, Evidence, Memory, Message, RedactedValue, Scope, Status, Verdict
from governance.models.prepared import insert
from governance.redaction import Redactor
from governance.storage.stores import store

_CONTENT = ("text", "speaker", "tags", "metadata")
_OF_A_FACT = ("subject", "predicate", "object")


def has_more_to_redact(redactor: Redactor, memory: Memory) -> bool:
    facts = [[fact.subject, {fact.predicate: fact.object}] for fact in memory.facts.all()]
    return bool(
        redactor.json([memory.text, memory.speaker, memory.tags, facts])[1] or redactor.json(memory.metadata)[1]
    )


def redact_memories(principal: Principal, memories: Sequence[Memory]) -> Counter[str]:
    redactor, holds, counts = redactor_of(principal.tenant), held(principal.tenant_id), Counter[str]()
    for memory in memories:
        if not has_more_to_redact(redactor, memory):
            continue
        if holds.cover(memory.scope.name):
            counts[KEPT] += 1
        else:
            counts["memories"] += _replace_content(principal, memory, _redrafted(principal, memory))
    return counts


def _redrafted(principal: Principal, memory: Memory) -> Draft:
    facts = [
        FactInput.model_construct(**{name: getattr(fact, name) for name in _OF_A_FACT}) for fact in memory.facts.all()
    ]
    content = {name: getattr(memory, name) for name in (*_CONTENT, "type", "observed_at")}
    return prepare_again(principal, Write.model_construct(scope=memory.scope.name, facts=facts, **content), [memory])


@transaction.atomic
def _replace_content(principal: Principal, read: Memory, draft: Draft) -> bool:
    (memory,) = states.locked([read])
    if memory.status == Status.ERASED:
        return False
    new = draft.memory
    if new.text != memory.text:
        memory.content_hash = new.content_hash
        forget_wording(memory)
        memory.identity = identity_of(memory, memory.scope.name, memory.episode.key if memory.episode else None)
        is_free = memory.live_identity and not Memory.objects.filter(live_identity=memory.identity).exists()
        memory.live_identity = memory.identity if is_free else None
    for name in (*_CONTENT, "terms"):
        setattr(memory, name, getattr(new, name))
    memory.redactions += new.redactions
    memory.save()
    for fact, redacted in zip(read.facts.all(), draft.facts, strict=True):
        if any(getattr(fact, name) != getattr(redacted, name) for name in _OF_A_FACT):
            memory.facts.filter(id=fact.id).update(
                **{name: getattr(redacted, name) for name in (*_OF_A_FACT, "slot", "value")}
            )

    drop_mentions([memory])
    memory.embeddings.all().delete()
    known = set(memory.redacted_values.values_list("digest", flat=True))
    embeddings = [Embedding(memory=memory, model=model, vector=vector) for model, vector in draft.vectors.items()]
    values = [RedactedValue(memory=memory, digest=digest) for digest in draft.digests - known]
    insert([*embeddings, *values, *mention_rows((memory, name) for name in draft.entities)])
    store().save(embeddings)
    if memory.verdict != Verdict.NONE:
        announce_verdict(memory)  # it now stands for another text
    Scope.objects.filter(id=memory.scope_id).update(epoch=F("epoch") + 1)
    record(principal, "memory.redacted", memory.id, policy=principal.tenant.policy_version)
    return True


def redact_messages(principal: Principal, messages: Sequence[Message]) -> Counter[str]:
    redactor = redactor_of(principal.tenant)
    changed = [message for message in messages if redactor.json([message.content, message.name])[1]]
    return Counter("messages" if _redact_message(principal, message) else KEPT for message in changed)


@transaction.atomic
def _redact_message(principal: Principal, message: Message) -> bool:
    scope, redactor = message.episode.scope, redactor_of(principal.tenant)
    if held(principal.tenant_id).cover(scope.name):
        return False
    lock_scopes([scope])
    message.refresh_from_db()
    redacted = redactor.text(message.content)
    message.content, message.name = redacted.text, redactor.text(message.name).text
    message.marks += [
        {"kind": each.kind, "placeholder": each.placeholder, "digest": each.digest} for each in redacted.marks
    ]
    message.save(update_fields=["content", "name", "marks"])
    # Offsets have moved, so what cited a passage now cites the whole message.
    whole = {"message": message.position, "start": 0, "end": len(message.content)}
    for evidence in Evidence.objects.filter(episode_id=message.episode_id):
        if (
            spans := [whole if span["message"] == message.position else span for span in evidence.spans]
        ) != evidence.spans:
            Evidence.objects.filter(id=evidence.id).update(spans=spans)
    return True


def redact_notes(principal: Principal, rows: Sequence[Model]) -> Counter[str]:
    under_hold, counts = held_scope_ids(principal.tenant_id), Counter[str]()
    for row in rows:
        before = {field: getattr(row, field) for field in NOTES[type(row)]}
        after = {field: _redacted(principal, field, value) for field, value in before.items()}
        if after == before:
            continue
        if is_note_held(row, principal.tenant_id, under_hold):
            counts[KEPT] += 1
        else:
            counts["notes"] += _rewrite_note(row, before, after)
    return counts


@transaction.atomic
def _rewrite_note(row: Model, before: dict[str, Any], after: dict[str, Any]) -> int:
    """Unless an erasure has emptied it since it was read, which this would undo."""
    stored = type(row)._default_manager.filter(pk=row.pk)
    return stored.update(**after) if before in list(stored.select_for_update().values(*before)) else 0


def _redacted(principal: Principal, field: str, value: Any) -> Any:
    if field == "actor":
        return {name: redact_identifier(principal.tenant, each) for name, each in value.items()}
    if field == "name":
        return redact_identifier(principal.tenant, value)
    return redactor_of(principal.tenant).json(value)[0]
