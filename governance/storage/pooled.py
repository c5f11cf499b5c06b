"""What the database servers share: each proposes a pool, and a throw-away index over it is ranked as usual."""

import zlib
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Func, IntegerField, QuerySet
from django.db.models.lookups import Exact

from governance.models import Embedding, Memory, Scope
from governance.storage.base import Probe, Store
from governance.storage.entries import entry
from governance.storage.index import CURRENT, PAST, Entry, ScopeIndex, Statistics
from governance.storage.terms import KIND_SHIFT, Kind

LEAST_LEADERS = 30
TURNS_BEFORE, TURNS_AFTER = 3, 4
LINKS_OF_A_MEMORY = 50
MOST_TERMS = 200
_TOLD_WITHIN = 7 * 86_400  # people tell of a thing in the week after it

# What `entries.entry` reads, of a memory `m` and its embedding `e`.
ENTRY_COLUMNS = """m.id, e.vector, m.terms, m.type, m.status, m.episode_id, m.position, m.observed_at, m.valid_from,
    m.valid_to, m.importance, m.feedback_score, m.last_used_at"""


class Wanted(NamedTuple):
    """A question as a database sees it. Times are seconds since 1970."""

    model: str
    vector: bytes
    weights: dict[int, float]  # by term, to be multiplied by its rarity
    periods: list[tuple[int, int]]
    count: int  # type: ignore[assignment]
    # A memory must meet all of these.
    at: float
    least_standing: int
    types: tuple[str, ...]
    required_terms: list[int]


class Proposal(NamedTuple):
    leaders: list[UUID]  # the best on all counts together, which bring the turns around them
    others: list[UUID]  # the best on one count
    statistics: Statistics


class PoolStore(Store):
    @abstractmethod
    def propose(self, scopes: Sequence[Scope], wanted: Wanted) -> list[Proposal]:
        """One for each scope, in their order."""

    @abstractmethod
    def pool_rows(self, model: str, leaders: list[UUID], others: list[UUID]) -> Sequence[Sequence[Any]]:
        """The scope id and ENTRY_COLUMNS of these memories, the leaders' neighbours and what is linked to either."""

    def unindexed(self, embeddings: QuerySet[Embedding]) -> QuerySet[Embedding]:
        rows = "(SELECT COUNT(*) FROM ma_search s WHERE s.embedding_id = %(expressions)s)"
        return embeddings.filter(Exact(Func("id", template=rows, output_field=IntegerField()), 0))

    @contextmanager
    def candidates(
        self, scopes: Sequence[Scope], model: str, probe: Probe, count: int, including: Sequence[UUID] = ()
    ) -> Iterator[list[ScopeIndex]]:
        if not scopes:
            yield []
            return
        proposals = self.propose(scopes, _wanted(model, probe, count))
        leaders = [*including, *(key for proposal in proposals for key in proposal.leaders)]
        others = [key for proposal in proposals for key in proposal.others]
        pools: dict[UUID, list[Entry]] = defaultdict(list)
        for row in self.pool_rows(model, leaders, others):
            pools[row[0]].append(entry(row[1:]))
        indexes = [ScopeIndex(proposal.statistics) for proposal in proposals]
        for scope, index in zip(scopes, indexes, strict=True):
            index.apply(sorted(pools[scope.id]))  # oldest first, so that the newest speaks for its place
        yield indexes


def _wanted(model: str, probe: Probe, count: int) -> Wanted:
    at, standing = (probe.now, CURRENT) if probe.as_of is None else (probe.as_of, PAST)
    periods = [(int(start), int(end) + _TOLD_WITHIN) for start, end in probe.periods]
    leaders = max(LEAST_LEADERS, count + count // 2)
    return Wanted(model, probe.vector, _weights(probe), periods, leaders, at, standing, probe.types, probe.filter_terms)


def _weights(probe: Probe) -> dict[int, float]:
    """Rough on purpose: these only choose the pool."""
    weights = dict.fromkeys(probe.word_terms, 1.0) | dict.fromkeys(probe.identifier_terms, 3.0)
    weights |= dict.fromkeys([*probe.fact_terms, *probe.date_terms], 1.0) | dict.fromkeys(probe.entity_terms, 0.3)
    stand_ins = [pair for related in probe.related_terms for pair in related.items()]
    for term, likeness in sorted(stand_ins, key=lambda pair: -pair[1]):
        weights.setdefault(term, likeness / 2)
    return dict(list(weights.items())[:MOST_TERMS])


def searchable(memory: Memory) -> tuple[list[int], int]:
    """Its terms, and its length in words."""
    terms = np.frombuffer(memory.terms, "<u4")
    kinds = terms >> KIND_SHIFT
    return terms[kinds != Kind.TRAITS.value].tolist(), int(np.count_nonzero(kinds == Kind.WORD.value))


def scope_mark(scope_id: UUID, model: str) -> int:
    """31 bits that go before each indexed term, so that looking it up reads nothing of other scopes."""
    return zlib.crc32(scope_id.bytes + model.encode()) >> 1


def vector_text(vector: bytes | memoryview) -> str:
    return str(np.frombuffer(vector, np.int8).tolist())
