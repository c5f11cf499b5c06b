"""Oracle's candidate search: VECTOR_DISTANCE, Oracle Text over hashed terms, and a property graph of links."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import oracledb
from django.db.models import Func, IntegerField, QuerySet, Value
from django.db.models.functions import Lower
from django.db.models.lookups import GreaterThan

from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Memory, Scope
from governance.storage.index import CURRENT, Statistics
from governance.storage.oracle import statements
from governance.storage.oracle.calls import Bind, change, select, vector_bind
from governance.storage.pooled import PoolStore, Proposal, Wanted, scope_mark, searchable

EXACT_UP_TO = 20_000  # memories; a larger scope is searched through the vector index, if there is one
_DEPTH = 4  # each list is this many times as long as the number of leaders drawn from them all
_RANK_OFFSET = 20
_MOST_QUERY_TERMS = 100  # keeps a text query within 4,000 bytes
_LAST_SECOND = datetime(9999, 12, 31, tzinfo=UTC).timestamp()


class OracleStore(PoolStore):
    def save(self, embeddings: Sequence[Embedding]) -> None:
        change(statements.SAVE, [_search_row(embedding) for embedding in embeddings])

    def propose(self, scopes: Sequence[Scope], wanted: Wanted) -> list[Proposal]:
        return [_ScopeSearch(scope, wanted).proposal() for scope in scopes]

    def pool_rows(self, model: str, leaders: list[UUID], others: list[UUID]) -> Sequence[Sequence[Any]]:
        values = {"model_name": model, "leaders": _id_list(leaders), "seeds": _id_list([*leaders, *others])}
        return [
            (UUID(scope), UUID(key), vector, terms or b"", kind, status, episode and UUID(episode), *rest)
            for scope, key, vector, terms, kind, status, episode, *rest in select(statements.POOL, values)
        ]

    def linked(self, ids: list[str]) -> list[tuple[str, str]]:
        pairs = select(statements.LINKED, {"seeds": _id_list(map(UUID, ids))})
        return [(str(UUID(seed)), str(UUID(other))) for seed, other in pairs]

    def nearest(
        self, scope: Scope, vector: bytes, kind: str, count: int, among: set[str] | None = None
    ) -> list[tuple[str, float]]:
        conditions = [statements.IN_SCOPE, statements.ACTIVE, statements.OF_TYPES]
        if among is not None:
            conditions.append(statements.AMONG)
        values = {
            "scope_id": scope.id,
            "model_name": DEFAULT_MODEL,
            "memory_types": json.dumps([kind]),
            "among": _id_list(map(UUID, among or ())),
            "query_vector": vector_bind(vector),
            "row_limit": count,
        }
        statement = statements.BY_VECTOR_EXACTLY.format(column="default_vector", conditions=" AND ".join(conditions))
        return [(str(UUID(key)), 1 - distance) for key, distance in select(statement, values)]

    def having_word(self, memories: QuerySet[Memory], word: str) -> QuerySet[Memory]:
        # `icontains` would read only the start of a long text.
        place = Func(
            Lower("text"), Func(Value(word.lower()), function="TO_NCHAR"), function="INSTR", output_field=IntegerField()
        )
        return memories.filter(GreaterThan(place, 0))

    def tagged(self, memories: QuerySet[Memory], tag: str) -> QuerySet[Memory]:
        matches = Func(
            "tags",
            Value(tag),
            template='CASE WHEN JSON_EXISTS(%(expressions)s AS "tag") THEN 1 ELSE 0 END',
            arg_joiner=", '$[*]?(@ == $tag)' PASSING ",
            output_field=IntegerField(),
        )
        return memories.filter(GreaterThan(matches, 0))


class _ScopeSearch:
    def __init__(self, scope: Scope, wanted: Wanted) -> None:
        self.wanted, self.mark = wanted, scope_mark(scope.id, wanted.model)
        standing = statements.ACTIVE if wanted.least_standing == CURRENT else statements.EVER_TRUE
        self.conditions = [statements.IN_SCOPE, standing, statements.VALID]
        if wanted.types:
            self.conditions.append(statements.OF_TYPES)
        if wanted.required_terms:
            self.conditions.append(statements.HOLDING_TERMS)
        self.values = {
            "scope_id": scope.id,
            "model_name": wanted.model,
            "moment": _moment(wanted.at),
            "memory_types": json.dumps(wanted.types),
            "required_terms": " AND ".join(map(self._literal, wanted.required_terms)),
            "query_vector": vector_bind(wanted.vector),
            "row_limit": wanted.count * _DEPTH,
        }

    def proposal(self) -> Proposal:
        ((size, mean_length),) = self._select(statements.TOTALS)
        if not size:
            return Proposal([], [], Statistics(0, 1, {}))
        frequencies = self._frequencies()
        lists = [self._by_vector(size), self._by_text(size, frequencies), self._within_periods()]
        # SCORE is on no scale that compares with a cosine, so the lists are merged by rank.
        merged: dict[UUID, float] = defaultdict(float)
        for found in lists:
            for rank, (key, _) in enumerate(found):
                merged[UUID(key)] += 1 / (_RANK_OFFSET + rank)
        count = self.wanted.count
        leaders = sorted(merged, key=lambda key: -merged[key])[:count]
        others = [UUID(key) for found in lists for key, _ in found[:count]]
        return Proposal(leaders, others, Statistics(int(size), float(mean_length), frequencies))

    def _frequencies(self) -> dict[int, int]:
        terms = {self._literal(term): term for term in list(self.wanted.weights)[:_MOST_QUERY_TERMS]}
        counts = self._select(statements.FREQUENCIES, each_term=json.dumps(list(terms))) if terms else []
        return {terms[literal]: int(count) for literal, count in counts if count}

    def _by_text(self, size: int, frequencies: dict[int, int]) -> list[Any]:
        """Weighted by rarity within the scope, which the index, being over all scopes, cannot know."""
        weights = {term: self.wanted.weights[term] * math.log(1 + size / count) for term, count in frequencies.items()}
        query = " ACCUM ".join(
            f"{self._literal(term)}*{min(max(weight, 0.1), 10):.1f}" for term, weight in weights.items()
        )
        return self._select(statements.BY_TEXT, any_terms=query) if query else []

    def _by_vector(self, size: int) -> list[Any]:
        if size > EXACT_UP_TO and self.wanted.model == DEFAULT_MODEL:
            found = self._select(statements.BY_VECTOR_INDEX)
            if len(found) >= self.wanted.count:  # an approximate search may come up short
                return found
        return self._select(statements.BY_VECTOR_EXACTLY)

    def _within_periods(self) -> list[Any]:
        if not self.wanted.periods:
            return []
        bounds: dict[str, datetime] = {}
        for number, (start, end) in enumerate(self.wanted.periods):
            bounds |= {f"start_{number}": _moment(start), f"end_{number}": _moment(end)}
        any_period = " OR ".join(map(statements.TIMELY.format, range(len(self.wanted.periods))))
        return self._select(statements.BY_VECTOR_EXACTLY, f"({any_period})", **bounds)

    def _select(self, statement: str, *conditions: str, **values: Any) -> list[Any]:
        where = " AND ".join([*self.conditions, *conditions])
        return select(
            statement.format(column=_vector_column(self.wanted.model), conditions=where), self.values | values
        )

    def _literal(self, term: int) -> str:
        """Only hashes reach Oracle Text's query language, never a caller's words, and braces escape even those."""
        return f"{{{_token(self.mark, term)}}}"


def _search_row(embedding: Embedding) -> dict[str, Any]:
    terms, length = searchable(embedding.memory)
    mark = scope_mark(embedding.memory.scope_id, embedding.model)
    return {
        "embedding_id": embedding.id,
        "memory_id": embedding.memory_id,
        "model_name": embedding.model,
        "words": length,
        "terms": Bind(" ".join(_token(mark, term) for term in terms), oracledb.DB_TYPE_CLOB),
        "default_vector": vector_bind(None),
        "other_vector": vector_bind(None),
    } | {_vector_column(embedding.model): vector_bind(embedding.vector)}


def _token(mark: int, term: int) -> str:
    return f"t{mark:08x}{term:08x}"


def _vector_column(model: str) -> str:
    return "default_vector" if model == DEFAULT_MODEL else "other_vector"


def _id_list(ids: Iterable[UUID]) -> str:
    return json.dumps([each.hex for each in ids])


def _moment(seconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(seconds, _LAST_SECOND))
