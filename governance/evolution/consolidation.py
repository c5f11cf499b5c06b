"""Comparing each new memory with its neighbours. The outcome is keep, merge, or a case."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from governance.access.principals import Principal, system
from governance.errors import Conflict, Unavailable
from governance.evolution.candidates import Pair, pairs_for, texts
from governance.evolution.dependents import raise_dependents
from governance.evolution.merging import merge
from governance.inference.chat import configured_chat
from governance.inference.judge import Verdict, judge, judge_with_llm
from governance.lifecycle import states
from governance.lifecycle.cases import open_case
from governance.lifecycle.jobs import AGAIN, Again
from governance.models import LASTING, ONCE_TRUE, UNTRUSTED, Job, Memory, Queue, Scope, ScopeKind, Status, trust
from governance.models.base import TenantId

logger = logging.getLogger(__name__)

_SLICE = 32
_JUDGES = 2


def waiting(tenant_id: TenantId) -> QuerySet[Memory]:
    # `consolidated=False` compiles to NOT, for which SQLite uses no index.
    return Memory.objects.filter(tenant_id=tenant_id, consolidated__in=[False], status__in=ONCE_TRUE)


def consolidate(job: Job) -> Again | None:
    """One slice. Marking it done comes last, and every step before that is safe to repeat."""
    principal = system(job.tenant)
    by_status = (
        waiting(job.tenant_id).filter(status=status).select_related("scope").order_by("id") for status in ONCE_TRUE
    )
    memories = [memory for rows in by_status for memory in rows[:_SLICE]]
    org = Scope.objects.filter(tenant=job.tenant, name=ScopeKind.ORG).first()

    pairs: list[list[Pair]] = []
    for index, memory in enumerate(memories):
        if memory.status == Status.ACTIVE and memory.type in LASTING:
            earlier = {each.id for each in memories[:index]}
            pairs.append(pairs_for(memory, org, principal.policy.neighbours, earlier))
    with ThreadPoolExecutor(_JUDGES) as pool:
        verdicts = list(pool.map(_judge_all, pairs))
    for judged in verdicts:
        _act(principal, judged)
    raise_dependents(principal, memories)

    # A memory that changed meanwhile has a later revision, and keeps its turn.
    with transaction.atomic():
        for revision in {memory.revision for memory in memories}:
            unchanged = [memory.id for memory in memories if memory.revision == revision]
            Memory.objects.filter(id__in=unchanged, revision=revision).update(consolidated=True)
    return AGAIN if memories else None


def _judge_all(pairs: Sequence[Pair]) -> list[tuple[Pair, Verdict]]:
    """One pair that a language model cannot answer for must not hold up all of a tenant's later memories."""
    if chat := configured_chat():
        try:
            return [(pair, judge_with_llm(chat, pair.older.text, pair.newer.text)) for pair in pairs]
        except Unavailable as error:
            logger.warning("The local judge stood in for the language model. %s", error)
    return [(pair, judge(*texts(pair))) for pair in pairs]


def _act(principal: Principal, judged: Sequence[tuple[Pair, Verdict]]) -> None:
    """Every conflict is a case. Of duplicates only the best is taken up, so a cluster does not flood the queue."""
    duplicates = [
        (pair, verdict)
        for pair, verdict in judged
        if verdict.relation == "duplicate"
        and pair.older.scope_id == pair.newer.scope_id
        and not any(memory.address for memory in pair[:2])
    ]
    for pair, verdict in duplicates:
        if verdict.lossless and _nothing_else_differs(pair):
            with suppress(Conflict):  # one of them has changed since it was read
                merge(principal, pair[:2], states.Why("same_wording"), text=_better_wording(pair))
                return
    for pair, verdict in judged:
        if verdict.relation == "conflict":
            _ask(principal, Queue.CONFLICT, pair, verdict)
    if duplicates:
        _ask(principal, Queue.DUPLICATE, *max(duplicates, key=lambda each: each[1].confidence))


def _better_wording(pair: Pair) -> str:
    return max(pair[:2], key=lambda memory: trust(memory.source)).text


def _nothing_else_differs(pair: Pair) -> bool:
    def what_must_match(memory: Memory) -> tuple[object, ...]:
        digests = set(memory.redacted_values.values_list("digest", flat=True))
        return (
            memory.speaker,
            memory.metadata,
            memory.expires_at,
            trust(memory.source) == UNTRUSTED,
            digests,
        )

    # A person may already have kept the two apart, or undone their merge.
    judged_before = pair.older.cases.filter(members__memory=pair.newer).exists()
    unmerged = all(memory.transitions.filter(after=Status.REPLACED, undone=True).exists() for memory in pair[:2])
    return what_must_match(pair.older) == what_must_match(pair.newer) and not judged_before and not unmerged


@transaction.atomic
def _ask(principal: Principal, queue: str, pair: Pair, verdict: Verdict) -> None:
    both = states.locked(pair[:2])
    if all(memory.status == Status.ACTIVE for memory in both):
        open_case(
            principal, queue, both, [{"rule": f"judged_{verdict.relation}", "score": round(verdict.confidence, 3)}]
        )
