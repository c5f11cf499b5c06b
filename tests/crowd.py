"""Filling a tenant quickly, by bulk inserts, with rows of every kind that the console lists."""

import random
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import cycle, islice

import numpy as np
from django.db import transaction
from django.utils import timezone
from uuid_utils.compat import uuid7

from governance.access.scopes import open_scopes
from governance.audit.record import event
from governance.formation.enrich import mention_rows, search_terms
from governance.inference.names import DEFAULT_MODEL
from governance.lifecycle.cases import DUE_HOURS, PAIR_QUEUES
from governance.models import (
    CaseMemory,
    Decision,
    Embedding,
    Episode,
    Evidence,
    Fact,
    Feedback,
    Link,
    Memory,
    Outcome,
    Recall,
    RecallHit,
    ReviewCase,
    Source,
)
from governance.models.prepared import insert
from governance.storage.stores import store
from governance.storage.terms import quantise

_PEOPLE = ["Ana", "Ben", "Chen", "Dara", "Eli", "Farah", "Gus", "Hana"]
_THINGS = ["boots", "tents", "trains", "invoices", "releases", "refunds", "sushi", "maps"]
_FINDINGS = {
    "poison": {"rule": "exfiltration", "field": "text", "start": 0, "end": 20, "score": 0.9},
    "approval": {"rule": "scope_needs_approval"},
    "conflict": {"rule": "judged_conflict"},
    "duplicate": {"rule": "judged_duplicate"},
    "feedback": {"rule": "reported_stale"},
}
_OUTCOMES = {
    "poison": "reject",
    "approval": "reject",
    "conflict": "keep_both",
    "duplicate": "keep_both",
    "feedback": "keep",
}
_HELD_AS = {"poison": "quarantined", "approval": "pending"}
_PER_EPISODE = 20
_PER_SCOPE = 500
_FLOOD = 5
_DAYS = 30


@dataclass
class Crowd:
    memory_ids: list = field(default_factory=list)  # active ones
    episode_ids: list = field(default_factory=list)
    recall_ids: list = field(default_factory=list)
    open_cases: list = field(default_factory=list)  # each one's id and queue


def fill(principal, *, memories, open_cases):
    """Spread over 30 days, with a recall for every fifth memory and a decided case for every fifth open one.

    Texts repeat and vectors are random, so this suits timing pages and not judging recall.
    """
    crowd, chance = Crowd(), random.Random(0)
    scope_count = -(-memories // _PER_SCOPE)
    for number in range(scope_count):
        with transaction.atomic():
            (scope,) = open_scopes(principal.tenant, [f"project:{uuid7().hex[-8:]}"]).values()
            age = timedelta(days=_DAYS * (1 - (number + 1) / scope_count), minutes=10)
            rows = _memories(principal, scope, min(_PER_SCOPE, memories - number * _PER_SCOPE), age, chance)
            cases = _cases(principal, rows, open_cases // scope_count, crowd)
            active = [memory for memory in rows if memory.status == "active"]
            vectors = np.random.default_rng(number).normal(size=(len(rows), 384))
            embeddings = [
                Embedding(memory=memory, model=DEFAULT_MODEL, vector=quantise(vector / np.linalg.norm(vector)))
                for memory, vector in zip(rows, vectors, strict=True)
            ]
            episodes = list(dict.fromkeys(memory.episode for memory in rows))
            insert([*episodes, *rows, *embeddings, *_parts(principal, rows), *cases])
            insert(_recalls(principal, active, len(rows) // 5, chance, crowd))
            store().save(embeddings)
            crowd.memory_ids += [memory.id for memory in active]
            crowd.episode_ids += [episode.id for episode in episodes]
    return crowd


def _memories(principal, scope, count, age, chance):
    rows, terms = [], {}
    for number in range(count):
        at = timezone.now() - age
        if number % _PER_EPISODE == 0:
            key = uuid7().hex
            episode = Episode(
                tenant=principal.tenant, scope=scope, name=f"run-{key[-8:]}", key=key, memory_count=_PER_EPISODE
            )
        memory_id = uuid7()
        text = f"{chance.choice(_PEOPLE)} asked about {chance.choice(_THINGS)}, and wants a short answer by Friday."
        memory = Memory(
            id=memory_id,
            lineage=memory_id,
            tenant=principal.tenant,
            scope=scope,
            text=text,
            type="semantic",
            source=chance.choice(Source.values),
            writer=principal.ref,
            policy_version=1,
            episode=episode,
            position=number % _PER_EPISODE,
            status="active",
            released=True,
            consolidated=True,
            revision=scope.revision,
            **dict.fromkeys(("created_at", "observed_at", "valid_from"), at),
            **dict.fromkeys(("content_hash", "identity", "live_identity"), memory_id.hex),
        )
        memory.terms = terms[text] = terms.get(text) or search_terms(memory, [], [text.split()[0]])
        rows.append(memory)
    return rows


def _parts(principal, memories):
    yield from mention_rows((memory, memory.text.split()[0]) for memory in memories)
    for number, memory in enumerate(memories):
        common = {"tenant": principal.tenant, "memory": memory, "created_at": memory.created_at}
        yield Evidence(writer=memory.writer, source=memory.source, episode=memory.episode, **common)
        yield event(principal, "memory.written", memory.id, reason=memory.status)
        if number % 5 == 0:
            subject, _, _, thing = memory.text.split()[:4]
            times = {"observed_at": memory.observed_at, "valid_from": memory.valid_from}
            slot = f"{memory.scope_id.hex}{subject}"
            yield Fact(
                subject=subject, predicate="asked_about", object=thing, slot=slot, value=thing, **common, **times
            )


def _cases(principal, memories, open_count, crowd):
    """Also gives the memories the states that their cases call for."""
    rows, unused, floods = [], iter(memories), []
    for number, queue in enumerate(islice(cycle(_FINDINGS), open_count + open_count // 5)):
        members = list(islice(unused, 2 if queue in PAIR_QUEUES else 1))
        at, is_open = members[0].created_at, number < open_count
        case = ReviewCase(
            tenant=principal.tenant,
            scope=members[0].scope,
            queue=queue,
            status="open" if is_open else "decided",
            findings=[_FINDINGS[queue]],
            rule=_FINDINGS[queue]["rule"],
            opened_by=principal.ref,
            created_at=at,
            due_at=at + timedelta(hours=DUE_HOURS[queue]),
            settled_at=None if is_open else at + timedelta(minutes=5),
        )
        rows += [case, *(CaseMemory(case=case, memory=memory) for memory in members)]
        if queue in _HELD_AS:
            members[0].status, members[0].released = _HELD_AS[queue] if is_open else "rejected", False
        if not is_open:
            made = {"action": _OUTCOMES[queue], "reason": "Checked", "decided_by": principal.ref}
            rows.append(Decision(tenant=principal.tenant, case=case, created_at=case.settled_at, **made))
            continue
        crowd.open_cases.append((case.id, queue))
        if queue == "conflict":
            rows.append(Link(tenant=principal.tenant, origin=members[1], target=members[0], kind="conflicts_with"))
        if queue == "poison" and len(floods) < _FLOOD:
            floods.append(case)
            case.flood = floods[0].id
    return rows


def _recalls(principal, memories, count, chance, crowd):
    for number in range(count):
        hits = chance.sample(memories, min(5, len(memories)))
        common = {"tenant": principal.tenant, "created_at": hits[0].created_at}
        scopes = [str(hits[0].scope_id)]
        recall = Recall(reader=principal.ref, query="What was asked?", scopes=scopes, hit_count=len(hits), **common)
        crowd.recall_ids.append(recall.id)
        yield recall
        for rank, memory in enumerate(hits):
            yield RecallHit(recall=recall, memory=memory, rank=rank, score=1 / (rank + 1))
        if number % 4 == 0:
            outcome = chance.choice(Outcome.values)
            yield Feedback(recall=recall, memory=hits[0], outcome=outcome, reporter=principal.ref, **common)
