"""Signals to one score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from governance.recall.ranking.question import Question
from governance.storage.index import CURRENT, PAST, ScopeIndex, largest

Linked = Callable[[list[str]], list[tuple[str, str]]]
THRESHOLD = 0.1


@dataclass(frozen=True, slots=True)
class Weights:
    vector: float = 1.0
    text: float = 1.0
    entity: float = 1.0
    fact: float = 1.0
    graph: float = 1.0
    recency: float = 1.0
    importance: float = 1.0
    feedback: float = 1.0
    threshold: float = 1.0


class Ranked(NamedTuple):
    id: str
    score: float
    evidence: dict[str, float]


class Explanation(NamedTuple):
    score: float
    evidence: dict[str, float]
    threshold: float
    eligible: bool  # false if its state, its validity or a filter rules it out


def rank(
    indexes: Sequence[ScopeIndex], question: Question, *, weights: Weights, linked: Linked, limit: int
) -> list[Ranked]:
    return [each for each in _score(indexes, question, weights, limit) if each.score >= THRESHOLD * weights.threshold]


def explain(
    indexes: Sequence[ScopeIndex], question: Question, memory_id: str, *, weights: Weights, linked: Linked
) -> Explanation:
    for each in _score(indexes, question, weights, sum(map(len, indexes))):
        if each.id == memory_id:
            return Explanation(each.score, each.evidence, THRESHOLD * weights.threshold, True)
    return Explanation(0.0, {}, THRESHOLD * weights.threshold, False)


def _score(indexes: Sequence[ScopeIndex], question: Question, weights: Weights, limit: int) -> list[Ranked]:
    found = []
    for index in filter(len, indexes):
        at, standing = (question.now, CURRENT) if question.as_of is None else (question.as_of, PAST)
        mask = index.eligible(at, standing, question.types, question.filter_terms)
        signals = {"vector": 0.5 * weights.vector * index.cosines(question.vector).clip(0)}
        for name, terms, weight in [
            ("text", question.word_terms, 0.3),
            ("entity", question.entity_terms, 0.05),
            ("fact", question.fact_terms, 0.1),
        ]:
            held = np.bincount(index.postings.find(terms).row, minlength=len(mask))
            signals[name] = weight * getattr(weights, name) * held / max(len(terms), 1)
        total = sum(signals.values()) * mask
        for row in largest(total, limit):
            if mask[row]:
                evidence = dict.fromkeys(("graph", "recency", "importance", "feedback"), 0.0)
                evidence |= {name: float(values[row]) for name, values in signals.items()}
                found.append(Ranked(index.ids[row], sum(evidence.values()), evidence))
    return sorted(found, key=lambda each: -each.score)[:limit]
