"""Folding the cross-encoder's opinion into a ranking."""

import math
from collections.abc import Sequence

from governance.recall.ranking.fusion import TEMPERATURE, THRESHOLD, Ranked, Weights

RERANK_DEPTH = 20
LOGIT_WEIGHT = 0.25  # the model sees no context, speaker or date, so it adjusts the order and does not replace it


def reranked(hits: Sequence[Ranked], logits: Sequence[float], weights: Weights) -> list[Ranked]:
    """Each hit, with its logit from `rerank_scores`, keeps part of its margin over the threshold."""
    threshold = THRESHOLD * weights.threshold
    best = max(logits, default=0)
    adjusted = []
    for hit, logit in zip(hits, logits, strict=True):
        score = threshold + (hit.score - threshold) * math.exp(LOGIT_WEIGHT * (logit - best) / TEMPERATURE)
        evidence = {name: share * score / hit.score for name, share in hit.evidence.items()}
        adjusted.append(Ranked(hit.id, score, evidence))
    return sorted(adjusted, key=lambda hit: -hit.score)
