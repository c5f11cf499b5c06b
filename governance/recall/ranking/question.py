"""A query, read once into everything that ranking and the storage back ends need."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from governance.language.entities import entities, normalise_name
from governance.language.words import words
from governance.storage.terms import Kind, filter_terms, quantise, terms_of


@dataclass(frozen=True, slots=True)
class Question:
    vector: bytes
    now: float
    as_of: float | None
    types: tuple[str, ...]
    word_terms: list[int]
    entity_terms: list[int]
    fact_terms: list[int]
    filter_terms: list[int]  # a memory must hold them all


def embedding_text(query: str) -> str:
    """The text to embed for a query."""
    return query


def ask(
    query: str,
    vector: NDArray[np.float32],
    *,
    now: datetime,
    as_of: datetime | None = None,
    tags: Iterable[str] = (),
    types: Iterable[str] = (),
    metadata: Mapping[str, Any] | None = None,
) -> Question:
    asked = list(dict.fromkeys(words(query)))
    return Question(
        quantise(vector),
        now.timestamp(),
        as_of.timestamp() if as_of else None,
        tuple(types),
        terms_of(Kind.WORD, asked),
        terms_of(Kind.ENTITY, map(normalise_name, entities(query))),
        terms_of(Kind.FACT, asked),
        filter_terms(tags, metadata),
    )
