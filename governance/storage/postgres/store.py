"""PostgreSQL's candidate search: pgvector for vectors, and BM25 over a GIN index of terms."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import psycopg
from django.db import connection
from django.db.models import QuerySet

from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Memory, Scope
from governance.storage.base import Probe
from governance.storage.index import CURRENT, ScopeIndex, Statistics
from governance.storage.pooled import PoolStore, Proposal, Wanted, scope_mark, searchable, vector_text
from governance.storage.postgres import statements
from governance.storage.postgres.large import LargeScopes

# One bit a dimension orders a scope roughly and fast. This many times the number wanted are then compared exactly.
_OVERSAMPLING = 10
_LEAST_SHORTLIST = 300
_TERM_BITS = 32


class PostgresStore(PoolStore):
    def __init__(self) -> None:
        self.large = LargeScopes()

    @contextmanager
    def candidates(
        self, scopes: Sequence[Scope], model: str, probe: Probe, count: int, including: Sequence[UUID] = ()
    ) -> Iterator[list[ScopeIndex]]:
        held = [scope for scope in scopes if self.large.holds(scope, model)]
        rest = [scope for scope in scopes if scope not in held]
        with (
            super().candidates(rest, model, probe, count, including) as pools,
            self.large.candidates(held, model, probe, count) as whole,
        ):
            yield pools + whole

    def save(self, embeddings: Sequence[Embedding]) -> None:
        if embeddings:
            _run(statements.SAVE, [_search_row(embedding) for embedding in embeddings])

    def propose(self, scopes: Sequence[Scope], wanted: Wanted) -> list[Proposal]:
        conditions = [statements.IN_FORCE]
        if wanted.types:
            conditions.append(statements.OF_TYPES)
        if wanted.required_terms:
            conditions.append(statements.HOLDING_TERMS)
        common = _by_vector(wanted.model, wanted.vector, wanted.count) | {
            "standing": wanted.least_standing,
            "at": wanted.at,
            "types": list(wanted.types),
            "weights": _array(wanted.weights.values()),
            "periods": _array(f"[{start},{end})" for start, end in wanted.periods),
        }
        by_scope = [
            common
            | {
                "scope": scope.id,
                "terms": _marked(wanted.weights, scope.id, wanted.model),
                "required": _marked(wanted.required_terms, scope.id, wanted.model),
            }
            for scope in scopes
        ]
        proposals = []
        found = _run(statements.PROPOSE.format(conditions=" AND ".join(conditions)), by_scope)
        for scope, (leaders, others, size, mean_length, counts) in zip(scopes, found, strict=True):
            self.large.consider(scope, wanted.model, int(size))
            frequencies = {term % (1 << _TERM_BITS): count for term, count in counts}
            proposals.append(Proposal(leaders, others, Statistics(int(size), mean_length, frequencies)))
        return proposals

    def pool_rows(self, model: str, leaders: list[UUID], others: list[UUID]) -> Sequence[Sequence[Any]]:
        return _run(statements.POOL, [{"model": model, "leaders": _array(leaders), "others": _array(others)}])

    def nearest(
        self, scope: Scope, vector: bytes, kind: str, count: int, among: set[str] | None = None
    ) -> list[tuple[str, float]]:
        values = _by_vector(DEFAULT_MODEL, vector, count) | {"scope": scope.id, "standing": CURRENT, "type": str(kind)}
        if among is None:
            return _run(statements.NEAREST, [values])
        return _run(statements.NEAREST_AMONG, [values | {"among": _array(among)}])

    def having_word(self, memories: QuerySet[Memory], word: str) -> QuerySet[Memory]:
        return memories.filter(text__icontains=word)

    def tagged(self, memories: QuerySet[Memory], tag: str) -> QuerySet[Memory]:
        return memories.filter(tags__contains=[tag])


def _run(statement: str, value_sets: list[dict[str, Any]]) -> list[Any]:
    """Once for each set of values, in one round trip. Django's own cursor sends and reads only text, which is slow."""
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.format = psycopg.pq.Format.BINARY
        cursor.executemany(statement, value_sets, returning=True)
        return [row for result in cursor.results() if result.description for row in result.fetchall()]


def _search_row(embedding: Embedding) -> dict[str, Any]:
    terms, length = searchable(embedding.memory)
    return {
        "embedding": embedding.id,
        "memory": embedding.memory_id,
        "model": embedding.model,
        "length": length,
        "terms": _marked(terms, embedding.memory.scope_id, embedding.model),
        "vector": vector_text(embedding.vector),
    }


def _by_vector(model: str, vector: bytes, count: int) -> dict[str, Any]:
    shortlist = max(_LEAST_SHORTLIST, count * _OVERSAMPLING)
    return {"model": model, "vector": vector_text(vector), "count": count, "shortlist": shortlist}


def _marked(terms: Iterable[int], scope_id: UUID, model: str) -> str:
    mark = scope_mark(scope_id, model) << _TERM_BITS
    return _array(mark | term for term in terms)


def _array(values: Iterable[object]) -> str:
    """Of numbers and ids only. The driver adapts a list item by item, in Python."""
    return f"{{{','.join(map(str, values))}}}"
