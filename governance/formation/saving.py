"""The second half of a write: one short transaction that stores drafts with their evidence and audit events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Model

from governance.access.principals import Can, Principal
from governance.access.scopes import open_scopes
from governance.audit.record import event
from governance.errors import Conflict, Forbidden
from governance.formation.drafts import Draft
from governance.formation.enrich import mention_rows
from governance.formation.episodes import open_episode
from governance.formation.repeats import absorb, find_original, stored_like, takes_effect
from governance.lifecycle import states
from governance.lifecycle.cases import QUEUE_OF_HELD, open_case
from governance.lifecycle.posts import posts_written
from governance.lifecycle.verdicts import announce_verdict
from governance.models import (
    ABSORBING,
    BLOCKED,
    ERASED_SCOPE,
    HELD,
    ONCE_TRUE,
    Embedding,
    Episode,
    Evidence,
    Link,
    LinkKind,
    Memory,
    Queue,
    RedactedValue,
    Status,
    Verdict,
)
from governance.models.prepared import increment, insert
from governance.storage.stores import store

_WITHDRAWN = (Status.SUPPRESSED, Status.REJECTED, Status.FORGOTTEN, Status.ERASED)


@dataclass(frozen=True)
class Saved:
    memory: Memory  # the new one, or the one that the draft repeats
    draft: Draft

    @property
    def created(self) -> bool:
        return self.memory is self.draft.memory


@transaction.atomic(savepoint=False)
def save(principal: Principal, drafts: Sequence[Draft]) -> list[Saved]:
    """All or nothing, in the order given."""
    lock(principal, drafts)
    return save_locked(principal, drafts)


def save_locked(principal: Principal, drafts: Sequence[Draft]) -> list[Saved]:
    _check_edits(principal, drafts)
    _check_sources(drafts)
    stored = stored_like(drafts)
    leaving = {draft.memory.replaces_id for draft in drafts if takes_effect(draft, stored[draft.memory.identity])}
    results = []
    for draft in drafts:
        same = stored[draft.memory.identity]
        original = find_original(draft, same, leaving)
        if original is None:
            _admit(draft.memory, same)
        results.append(Saved(original or draft.memory, draft))
    new = [each.draft for each in results if each.created]
    _check_quota(principal, len(new))
    _number_within_episodes(new)

    embeddings = [
        Embedding(memory=draft.memory, model=model, vector=vector)
        for draft in new
        for model, vector in draft.vectors.items()
    ]
    insert(
        [
            *(draft.memory for draft in new),
            *embeddings,
            *mention_rows((draft.memory, name) for draft in new for name in draft.entities),
            *(row for draft in new for row in _parts(draft)),
            *(row for each in results for row in _trace(principal, each)),
        ]
    )
    store().save(embeddings)
    for draft in new:
        if draft.memory.verdict != Verdict.NONE:
            announce_verdict(draft.memory)
    for each in results:
        _follow_up(principal, each)
    posts_written(each.memory for each in results)
    with_facts = [each for each in results if each.draft.facts]
    if with_facts:
        slots = {fact.slot for each in with_facts for fact in each.draft.facts}
        states.settle_timelines(principal, slots, [each.memory for each in with_facts])
    return results


def lock(principal: Principal, drafts: Sequence[Draft]) -> None:
    """Lock the drafts' scopes, and give each its scope and episode."""
    scopes = open_scopes(principal.tenant, (draft.scope for draft in drafts))
    episodes: dict[tuple[UUID, str], Episode] = {}
    for draft in drafts:
        scope = draft.memory.scope = scopes[draft.scope]
        draft.memory.revision = scope.revision
        if draft.episode:
            key, name = draft.episode
            if (scope.id, key) not in episodes:
                episodes[scope.id, key] = open_episode(scope, key, name)
            draft.memory.episode = episodes[scope.id, key]


def _check_edits(principal: Principal, drafts: Sequence[Draft]) -> None:
    edited = [draft.memory.replaces for draft in drafts if draft.memory.replaces]
    if len({memory.id for memory in edited}) < len(edited):
        raise Conflict("Two writes of this batch replace the same memory.")
    editable = (Status.ACTIVE, *HELD) if principal.can(Can.REVIEW) else (Status.ACTIVE,)
    for memory in states.locked(edited):
        if memory.status not in editable:
            raise Conflict(f"A memory that is {memory.status} cannot be edited.")


def _check_sources(drafts: Sequence[Draft]) -> None:
    """An erasure or an incident that came while the models ran has not seen what is derived here."""
    ids = {link.memory_id for draft in drafts for link in draft.links if link.kind == LinkKind.DERIVED_FROM}
    for source in states.locked(Memory.objects.filter(id__in=ids) if ids else ()):
        status = Status.ERASED if source.scope.kind == ERASED_SCOPE else source.status
        if status in _WITHDRAWN:
            raise Conflict(f"Nothing can be derived from a memory that is {status}.")


def _check_quota(principal: Principal, adding: int) -> None:
    quota = principal.policy.max_memories
    if quota and adding:
        stored = Memory.objects.filter(tenant_id=principal.tenant_id).exclude(status=Status.ERASED).count()
        if stored + adding > quota:
            raise Forbidden(f"The tenant's quota of {quota} memories is used up.")


def _admit(memory: Memory, same: list[Memory]) -> None:
    if memory.status == Status.ACTIVE:
        memory.status = states.status_by_dates(memory)
    memory.released = memory.status in ONCE_TRUE
    if memory.status in ABSORBING and not any(each.live_identity == memory.identity for each in same):
        memory.live_identity = memory.identity
    same.append(memory)


def _number_within_episodes(drafts: Sequence[Draft]) -> None:
    by_episode: dict[Episode, list[Memory]] = defaultdict(list)
    for memory in (draft.memory for draft in drafts):
        earlier = memory.replaces
        if earlier and memory.episode_id in (None, earlier.episode_id):
            memory.episode, memory.position = earlier.episode, earlier.position
        elif memory.episode:
            by_episode[memory.episode].append(memory)
    for episode, memories in by_episode.items():
        first = increment(episode, "memory_count", len(memories)) - len(memories)
        for position, memory in enumerate(memories, first):
            memory.position = position


def _parts(draft: Draft) -> Iterator[Model]:
    memory = draft.memory
    yield from draft.facts
    for digest in draft.digests:
        yield RedactedValue(memory=memory, digest=digest)
    for kind, target in {(link.kind, link.memory_id) for link in draft.links if link.kind != LinkKind.CONFLICTS_WITH}:
        yield Link(tenant_id=memory.tenant_id, origin=memory, target_id=target, kind=kind)


def _trace(principal: Principal, saved: Saved) -> Iterator[Model]:
    memory, draft = saved.memory, saved.draft
    yield Evidence(
        tenant_id=memory.tenant_id,
        memory_id=memory.id,
        writer=principal.ref,
        actor=draft.actor,
        source=draft.memory.source,
        episode_id=draft.memory.episode_id,
        spans=draft.spans,
        batch=draft.batch,
        blocked=not saved.created and memory.status in BLOCKED,
    )
    action = "memory.written" if saved.created else "memory.repeated"
    details = {"scope": memory.scope_id, "source": draft.memory.source, "policy": draft.memory.policy_version}
    yield event(principal, action, memory.id, reason=memory.status, **details)


def _follow_up(principal: Principal, saved: Saved) -> None:
    memory, draft = saved.memory, saved.draft
    earlier = draft.memory.replaces
    if not saved.created:
        absorb(memory, draft)
    elif memory.status in HELD and draft.opens_case:
        open_case(principal, QUEUE_OF_HELD[memory.status], [memory], draft.findings)
    if memory.status not in ONCE_TRUE or draft.findings:
        return
    if earlier and earlier.id != memory.id:
        why = states.Why("edited", draft.reason, draft.cause or memory.id)
        states.change(principal, [earlier], Status.REPLACED, why, superseded_by_id=memory.id)
    if disputed := [link.memory_id for link in draft.links if link.kind == LinkKind.CONFLICTS_WITH]:
        for other in Memory.objects.filter(id__in=disputed, status=Status.ACTIVE).exclude(id=memory.id):
            open_case(principal, Queue.CONFLICT, [other, memory], [{"rule": "flagged_by_writer"}])
