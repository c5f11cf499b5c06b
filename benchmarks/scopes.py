"""LoCoMo turns and questions as ranking sees them, with no database between."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache

from benchmarks.locomo import Turn
from governance.inference.embedder import Vector, default_encoder
from governance.language.entities import entities
from governance.recall.ranking import Question, ask
from governance.storage.index import CURRENT, Entry, ScopeIndex
from governance.storage.terms import index_terms, quantise

NOW = datetime(2027, 1, 1, tzinfo=UTC)


@cache
def embedded(text: str) -> Vector:
    return default_encoder().encode(text).vector


def entry_of(turn: Turn) -> Entry:
    terms = index_terms(
        text=turn.text,
        speaker=turn.speaker,
        observed_at=turn.observed_at,
        entities=entities(turn.text),
        facts=(),
        tags=(),
        metadata=None,
    )
    vector, at = quantise(embedded(turn.text)), turn.observed_at.timestamp()
    return Entry(turn.dia_id, vector, terms, "episodic", CURRENT, turn.episode or None, turn.position, at, at, math.inf)


def index_of(entries: Iterable[Entry]) -> ScopeIndex:
    index = ScopeIndex()
    index.apply(entries)
    return index


def question_of(query: str) -> Question:
    return ask(query, embedded(query), now=NOW)
