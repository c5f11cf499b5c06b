"""A query, read once into everything that ranking and the storage back ends need."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from governance.language.dates import Period, periods
from governance.language.entities import entities, normalise_name
from governance.language.words import is_in_another_script, words
from governance.storage.terms import Kind, date_terms, filter_terms, quantise, terms_of

TRAINED = Path(__file__).parent / "trained"
RELATED_WORDS = TRAINED / "related_words.npz"
MAX_WORDS = 48
MAX_PERIODS = 4
YEARS_GUESSED = 6  # "in June" may be any recent June

_ASKS_WHEN = re.compile(r"(?:^|[.,?] )when\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date)\b", re.IGNORECASE)
_ASKS_NAME = re.compile(r"^(?:where|who|which)\b|\bname", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th)$)(?=.*[\d_]).{4}")


@dataclass(frozen=True, slots=True)
class Question:
    vector: bytes
    now: float
    as_of: float | None
    types: tuple[str, ...]
    filter_terms: list[int]  # a memory must hold them all
    word_terms: list[int]
    fact_terms: list[int]  # the same words, as they stand in facts
    speaker_terms: list[int]  # and as a speaker's name
    identifier_terms: list[int]  # those of word_terms that are codes rather than words
    related_terms: list[dict[int, float]]  # for each of word_terms, words of like meaning and how alike, 0 to 1
    entity_terms: list[int]
    date_terms: list[int]
    periods: list[tuple[float, float]]
    date_share: float  # of its words, those that spell a date
    asks_when: bool
    asks_name: bool
    in_another_script: bool
    multilingual: bool


def ask(
    query: str,
    vector: NDArray[np.float32],
    *,
    now: datetime,
    as_of: datetime | None = None,
    tags: Iterable[str] = (),
    types: Iterable[str] = (),
    metadata: Mapping[str, Any] | None = None,
    multilingual: bool = False,
) -> Question:
    """`multilingual` says that the embedder reads scripts other than Latin, which the default one does not."""
    every_word = words(query)
    asked = list(dict.fromkeys(every_word))
    if len(asked) > MAX_WORDS:  # long words are the rare ones
        asked = sorted(asked, key=lambda word: (not _IDENTIFIER.match(word), -len(word)))[:MAX_WORDS]
    word_terms = terms_of(Kind.WORD, asked)
    named = periods(query, as_of or now)[:MAX_PERIODS]
    meant = [each for period in named for each in _readings(period)]
    return Question(
        vector=quantise(vector),
        now=now.timestamp(),
        as_of=as_of.timestamp() if as_of else None,
        types=tuple(types),
        filter_terms=filter_terms(tags, metadata),
        word_terms=word_terms,
        fact_terms=terms_of(Kind.FACT, asked),
        speaker_terms=terms_of(Kind.SPEAKER, asked),
        identifier_terms=terms_of(Kind.WORD, filter(_IDENTIFIER.match, asked)),
        related_terms=[_related(term) for term in word_terms],
        entity_terms=terms_of(Kind.ENTITY, map(normalise_name, entities(query))),
        date_terms=[term for period in meant for term in date_terms(period, with_months=False)],
        periods=[(period.start.timestamp(), period.end.timestamp()) for period in meant],
        date_share=sum(len(words(query[slice(*period.span)])) for period in named) / max(len(every_word), 1),
        asks_when=bool(_ASKS_WHEN.search(query)),
        asks_name=bool(_ASKS_NAME.search(query)),
        in_another_script=is_in_another_script(query),
        multilingual=multilingual,
    )


def _readings(period: Period) -> list[Period]:
    if not period.year_is_guessed:
        return [period]
    shifts = [relativedelta(years=years) for years in range(min(YEARS_GUESSED, period.start.year))]
    return [period._replace(start=period.start - shift, end=period.end - shift) for shift in shifts]


def _related(term: int) -> dict[int, float]:
    lines, neighbours, strengths = _related_words()
    if (line := lines.get(term)) is None:
        return {}
    pairs = zip(neighbours[line].tolist(), strengths[line].tolist(), strict=True)
    return {neighbour: strength for neighbour, strength in pairs if strength}


@cache
def _related_words() -> tuple[dict[int, int], NDArray[np.uint32], NDArray[np.float32]]:
    with np.load(RELATED_WORDS) as table:
        terms = table["terms"]
        lines = {term: line for line, term in enumerate(terms.tolist())}
        return lines, terms[table["neighbours"]], table["percent"] / np.float32(100)
