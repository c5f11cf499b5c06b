"""The memories of an export, through the write path, with their states and provenance put back."""

import copy
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from governance.access.redacting import redact, redact_actor
from governance.formation.drafts import Draft, episode_reference, identity_of, prepare_all
from governance.formation.episodes import open_episode
from governance.hashing import keyed_digest
from governance.models import (
    ABSORBING,
    ONCE_TRUE,
    Evidence,
    Memory,
    MemoryType,
    Queue,
    Status,
    Transition,
    Verdict,
)
from governance.models.prepared import insert
from governance.transfer import ledger
from governance.transfer.lines import EvidencePart, MemoryLine, TransitionPart
from governance.transfer.rewriting import write_of
from governance.transfer.steps import Commit, Run

_UNDOABLE_VALUES: dict[str, Sequence[str | None]] = {
    "verdict": Verdict.values,
    "type": [MemoryType.WORKING],
    "released": ["False"],
    "superseded_by_id": [None],
}
_UNDOABLE_TIMES = {"suppressed_until", "expires_at", "facts_end_at"}
_REDONE_BY_THE_TIMELINE = ("later_fact", "later_fact_withdrawn")


def foreign(ref: str) -> str:
    """A writer or reviewer that a file names must not pass for one of this tenant's."""
    return f"from:{ref.removeprefix('from:')}"


def local_cause(run: Run, exported: UUID) -> UUID:
    """A decision's id here, by which its transitions can still be undone. It keeps the part that sorts by time."""
    return UUID(exported.hex[:24] + ledger.digest_of(run.principal.tenant_id, "cause", exported)[:8])


def local_ids(run: Run, exported_ids: Iterable[UUID]) -> dict[UUID, UUID]:
    """What these memories are called in this tenant, which may be the one that exported them."""
    tenant_id = run.principal.tenant_id
    digests = {ledger.digest_of(tenant_id, each): each for each in exported_ids}
    own = Memory.objects.filter(tenant_id=tenant_id, id__in=list(digests.values())).values_list("id", flat=True)
    imported = {digests[digest]: memory_id for digest, memory_id in ledger.known(digests).items() if memory_id}
    return imported | {each: each for each in own}


def memories_step(run: Run, given: Sequence[MemoryLine]) -> Commit:
    known = local_ids(run, (each for line in given for each in (line.id, line.lineage)))
    new = list({line.id: line for line in given if line.id not in known}.values())
    drafts = prepare_all(run.principal, [write_of(line) for line in new]) if new else []
    firsts = Memory.objects.filter(id__in=known.values()).values_list("id", "scope__name", "lineage")
    lineages = {(memory_id, scope): lineage for memory_id, scope, lineage in firsts}
    for line, draft in zip(new, drafts, strict=True):
        first = known.get(line.lineage, line.lineage)
        draft.memory.lineage = lineages.setdefault((first, line.scope), draft.memory.id)
        _restore_fields(run, draft, line)
        _restore_state(run, draft, line)
    released = {draft.memory.id for draft in drafts if draft.memory.released}  # Saving would clear it.

    def commit() -> None:
        run.row.duplicates += len(given) - len(new)
        identities = _keep_apart(run, drafts)
        for line, saved in zip(new, run.save(drafts), strict=True):
            insert([ledger.entry(ledger.digest_of(run.principal.tenant_id, line.id), saved.memory)])
            if saved.created:
                _settle(saved.memory, identities.get(saved.memory.id), saved.memory.id in released)
                _restore_provenance(run, saved.memory, line)
        _rename_causes(run, new)

    return commit


def _restore_fields(run: Run, draft: Draft, line: MemoryLine) -> None:
    memory = draft.memory
    memory.created_at, memory.writer = min(line.created_at, memory.created_at), foreign(line.writer)
    memory.expires_at, memory.facts_end_at = line.expires_at, line.facts_end_at
    memory.valid_to = min(filter(None, (line.expires_at, line.facts_end_at)), default=None)
    memory.feedback_score = line.feedback_score
    memory.redactions = [each.model_dump() for each in line.redactions] + memory.redactions
    for fact, given in zip(draft.facts, line.facts, strict=True):
        fact.inferred, fact.confidence = given.inferred, given.confidence
        fact.source = given.source and run.principal.capped(given.source)
        fact.observed_at, fact.valid_from = given.observed_at, given.valid_from


def _restore_state(run: Run, draft: Draft, line: MemoryLine) -> None:
    """The file's state stands, unless it would let agents see what this tenant must first have reviewed."""
    memory = draft.memory
    must_wait = _must_wait(run, draft, line)
    if must_wait and line.status in (*ONCE_TRUE, Status.PENDING):
        return
    memory.status, memory.verdict = line.status, line.verdict
    if not must_wait:
        memory.released, memory.suppressed_until = line.released, line.suppressed_until
    if line.status in ONCE_TRUE:
        draft.findings = []
    elif not draft.findings:  # With a finding, it also adds nothing to a memory that it repeats.
        draft.findings = [{"rule": "held_when_exported"}]


def _must_wait(run: Run, draft: Draft, line: MemoryLine) -> bool:
    """An approval recorded in the file counts as the importing admin's own, where one person's is enough."""
    policy = run.principal.policy
    if draft.memory.status == Status.QUARANTINED:
        was_approved = line.verdict == Verdict.APPROVED and Queue.POISON not in policy.second_person
        if not was_approved and any(_is_suspicion(run, finding) for finding in draft.findings):
            return True
    needs_approval = any("field" not in finding for finding in draft.findings)
    return needs_approval and (policy.hold_all_writes or Queue.APPROVAL in policy.second_person)


def _is_suspicion(run: Run, finding: dict[str, Any]) -> bool:
    """Likeness to a rejected memory of the same export is no news: the two already stood side by side."""
    if like := finding.get("like"):
        return not Evidence.objects.filter(memory_id=like, batch=run.row.id).exists()
    return "field" in finding


def _keep_apart(run: Run, drafts: Sequence[Draft]) -> dict[UUID, str]:
    """Two memories of an export stay two, even with one text, so such drafts are saved under a passing identity.

    Returns their real identities.
    """
    same = Memory.objects.filter(identity__in=[draft.memory.identity for draft in drafts], evidence__batch=run.row.id)
    taken = set(same.values_list("identity", flat=True))
    identities = {}
    for memory in (draft.memory for draft in drafts):
        if memory.identity in taken or memory.status not in (*ABSORBING, *ONCE_TRUE):
            identities[memory.id] = memory.identity
            memory.identity = keyed_digest(memory.tenant_id, memory.id)
        taken.add(memory.identity)
    return identities


def _settle(memory: Memory, identity: str | None, was_released: bool) -> None:
    fields: dict[str, Any] = {}
    if identity:
        is_live = memory.status in ABSORBING and not Memory.objects.filter(live_identity=identity).exists()
        fields |= {"identity": identity, "live_identity": identity if is_live else None}
    if was_released and not memory.released:
        fields["released"] = True
    if fields:
        Memory.objects.filter(id=memory.id).update(**fields)


def _restore_provenance(run: Run, memory: Memory, line: MemoryLine) -> None:
    steps = [step for step in line.history if step.code not in _REDONE_BY_THE_TIMELINE]
    insert([*(_evidence(run, memory, each) for each in line.evidence), *(_step(run, memory, each) for each in steps)])


def _rename_causes(run: Run, given: Sequence[MemoryLine]) -> None:
    """An edit, merge or move has the memory that it made as its cause, and is undone by that memory's id."""
    exported = {line.id for line in given} | {step.cause for line in given for step in line.history if step.cause}
    memories = {local_cause(run, each): here for each, here in local_ids(run, exported).items()}
    steps = Transition.objects.filter(tenant_id=run.principal.tenant_id)
    for cause in memories.keys() & steps.filter(cause__in=list(memories)).values_list("cause", flat=True):
        steps.filter(cause=cause).update(cause=memories[cause])


def _evidence(run: Run, memory: Memory, given: EvidencePart) -> Evidence:
    tenant = run.principal.tenant
    episode = memory.episode if memory.episode and memory.episode.name == given.episode else None
    if given.episode and not episode:
        episode = open_episode(memory.scope, *episode_reference(tenant, given.episode))
    return Evidence(
        tenant=tenant,
        memory=memory,
        episode=episode,
        writer=foreign(given.writer),
        actor=redact_actor(tenant, given.actor),
        **given.model_dump(include={"created_at", "source", "spans", "blocked"}),
    )


def _step(run: Run, memory: Memory, given: TransitionPart) -> Transition:
    return Transition(
        tenant_id=memory.tenant_id,
        memory=memory,
        made_by=foreign(given.made_by),
        cause=given.cause and local_cause(run, given.cause),
        reason=redact(run.principal.tenant, given.reason),
        previous=_previous(memory, given),
        **given.model_dump(include={"created_at", "before", "after", "code", "undone"}),
    )


def _previous(memory: Memory, given: TransitionPart) -> dict[str, str | None]:
    previous = {name: value for name, value in given.previous.items() if _is_undoable(name, value)}
    if "type" in previous:  # A promotion. The identity that goes with that type is keyed for each tenant.
        unpromoted = copy.copy(memory)
        unpromoted.type = MemoryType.WORKING
        previous["identity"] = identity_of(unpromoted, memory.scope.name, None)
    return previous


def _is_undoable(name: str, value: str | None) -> bool:
    """Taking a transition back sets these fields, so a file may name only harmless ones."""
    if name in _UNDOABLE_VALUES:
        return value in _UNDOABLE_VALUES[name]
    return name in _UNDOABLE_TIMES and (value is None or _is_time(value))


def _is_time(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo == UTC
    except ValueError:
        return False
