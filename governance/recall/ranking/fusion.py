"""Signals to one score, with each kind of evidence's share of it."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governance.recall.ranking.branches import DAY, Branches, search
from governance.recall.ranking.question import TRAINED, Question
from governance.recall.ranking.signals import NAMES, Candidates, examine
from governance.storage.index import ScopeIndex, Scores

Linked = Callable[[list[str]], list[tuple[str, str]]]

LEARNED_WEIGHTS = TRAINED / "weights.json"
THRESHOLD = 0.25
SEEDS = 40
LINK_SEEDS = 5
LINK_STRENGTH = 0.5
TEMPERATURE = 4  # a sum this far under the best keeps 1/e of the best's margin over the threshold
CHANCE_FOR_A_DECADE = 0.06  # the best chance match rises this much for each tenfold growth of a scope
CHANCE_SIZES = (6, 40, 1_000)  # between the first size and the last; the threshold is set for the middle one
HALF_LIFE = 180 * DAY

KINDS = ("vector", "text", "entity", "fact", "context", "speaker", "date", "wording")
ADJUSTMENTS = ("recency", "importance", "feedback")
_ADJUSTMENT_SIZES = np.array([0.04, 0.15, 0.2])
_KIND_OF_SIGNAL = np.array([[name.startswith(f"{kind}.") for name in NAMES] for kind in KINDS], np.float32)
_EVIDENCE = (*KINDS, *ADJUSTMENTS, "graph")


@dataclass(frozen=True, slots=True)
class Weights:
    """A tenant's multipliers on the learned weights, and on the threshold."""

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
    indexes: Sequence[ScopeIndex],
    question: Question,
    *,
    weights: Weights,
    linked: Linked,
    limit: int,
    learned: Scores | None = None,
) -> list[Ranked]:
    """The best first. `learned` replaces the shipped weights, for cross-validation."""
    branches, size = search(indexes, question)
    found = examine([(each, each.candidates(max(SEEDS, limit))) for each in branches], weights.vector, weights.text)
    hits = _follow_links(_score(found, size, weights, max(limit, LINK_SEEDS), learned), branches, weights, linked)
    return [hit for hit in hits if hit.score >= THRESHOLD * weights.threshold][:limit]


def explain(
    indexes: Sequence[ScopeIndex], question: Question, memory_id: str, *, weights: Weights, linked: Linked
) -> Explanation:
    """One memory's score, whether or not it would be returned."""
    threshold = THRESHOLD * weights.threshold
    branches, size = search(indexes, question)
    if not _is_eligible(memory_id, branches):
        return Explanation(0.0, dict.fromkeys(_EVIDENCE, 0.0), threshold, False)
    chosen = []
    for each in branches:
        own = [each.scan.index.rows[memory_id]] if _is_eligible(memory_id, [each]) else []
        chosen.append((each, np.union1d(each.candidates(SEEDS), np.array(own, np.intp))))
    scored = _score(examine(chosen, weights.vector, weights.text), size, weights, None, None)
    for hit in _follow_links(scored, branches, weights, linked):
        if hit.id == memory_id:
            return Explanation(hit.score, hit.evidence, threshold, True)
    return Explanation(0.0, dict.fromkeys(_EVIDENCE, 0.0), threshold, True)


@cache
def shipped_weights() -> Scores:
    by_name = json.loads(LEARNED_WEIGHTS.read_bytes())
    return np.array([by_name[name] for name in NAMES], np.float32)


@lru_cache(maxsize=256)
def _multipliers(weights: Weights) -> NDArray[np.float32]:
    """A line for each kind of evidence. Context is the vector or text score of other turns, and follows those."""
    sources = [name.split(".")[0] for name in NAMES]
    for at, name in enumerate(NAMES):
        if sources[at] == "context":
            sources[at] = "text" if name.endswith("words") else "vector"
    return _KIND_OF_SIGNAL * np.array([getattr(weights, source, 1.0) for source in sources], np.float32)


def _score(
    found: list[Candidates], size: int, weights: Weights, limit: int | None, learned: Scores | None
) -> list[Ranked]:
    """How well a memory matches decides whether it passes the threshold; the learned sum orders those that do."""
    if not found:
        return []
    signals = np.concatenate([each.signals for each in found], axis=1)
    parts = (_multipliers(weights) * (shipped_weights() if learned is None else learned)) @ signals
    total = parts.sum(axis=0, dtype=np.float64)
    match = np.concatenate([each.match for each in found], dtype=np.float64)
    least, usual, most = CHANCE_SIZES
    chance = CHANCE_FOR_A_DECADE * math.log10(min(max(size, least), most) / usual)
    match[match > 0] -= min(chance, 0)  # among a handful of memories, a loose match is unlikely to be chance
    best_match = min(max(match.max() - max(chance, 0), 0), 1)
    match = np.minimum(match, best_match) * (total > 0)

    sizes = _ADJUSTMENT_SIZES * (weights.recency, weights.importance, weights.feedback)
    adjustments = sizes[:, None] * np.concatenate([_adjustments(each) for each in found], axis=1)
    kept = (1 + adjustments.sum(axis=0)) / (1 + sizes.sum())
    scores = match * kept
    if (passes := match >= THRESHOLD).any():
        margin = (best_match - THRESHOLD) * np.exp((total[passes] - total[passes].max()) / TEMPERATURE)
        scores[passes] = THRESHOLD + margin * kept[passes]

    best = np.argsort(-scores, kind="stable")[:limit]
    best = best[scores[best] > 0]
    shares = np.concatenate([parts[:, best] / total[best], adjustments[:, best], np.zeros((1, len(best)))])
    shares *= scores[best] / shares.sum(axis=0)
    owners = np.arange(len(found)).repeat([len(each.rows) for each in found])[best].tolist()
    rows = np.concatenate([each.rows for each in found])[best].tolist()
    return [
        Ranked(found[owner].branches.scan.index.ids[row], score, dict(zip(_EVIDENCE, evidence, strict=True)))
        for owner, row, score, evidence in zip(owners, rows, scores[best].tolist(), shares.T.tolist(), strict=True)
    ]


def _adjustments(found: Candidates) -> NDArray[np.float64]:
    """A line for each of ADJUSTMENTS, from 0 to 1."""
    index, question, rows = found.branches.scan.index, found.branches.scan.question, found.rows
    unused_for = np.maximum(question.now - np.maximum(index.observed_at[rows], index.last_used_at[rows]), 0)
    return np.array([np.exp2(-unused_for / HALF_LIFE), index.importance[rows], (index.feedback[rows] + 1) / 2])


def _follow_links(hits: list[Ranked], branches: list[Branches], weights: Weights, linked: Linked) -> list[Ranked]:
    """One hop, either way, from the best hits. A link lifts a memory towards its seed and never past it."""
    threshold = THRESHOLD * weights.threshold
    seeds = {hit.id: hit.score for hit in hits[:LINK_SEEDS] if hit.score > threshold}
    if not seeds or not weights.graph:
        return hits
    by_id = {hit.id: hit for hit in hits}
    strength = 1 - (1 - LINK_STRENGTH) ** weights.graph
    for pair in linked(list(seeds)):
        for seed, other in (pair, pair[::-1]):
            if seed not in seeds or not _is_eligible(other, branches):
                continue
            lifted = threshold + (seeds[seed] - threshold) * strength
            own = by_id.get(other) or Ranked(other, 0.0, dict.fromkeys(_EVIDENCE, 0.0))
            if lifted > own.score:
                by_id[other] = Ranked(
                    other, lifted, own.evidence | {"graph": own.evidence["graph"] + lifted - own.score}
                )
    return sorted(by_id.values(), key=lambda hit: -hit.score)


def _is_eligible(memory_id: str, branches: list[Branches]) -> bool:
    return any(each.scan.eligible[each.scan.index.rows.get(memory_id, 0)] for each in branches)
