"""Learn the weight of each ranking signal: a softmax over each question's candidates, with no weight below zero.

python -m training.ranking.fit [locomo.json]
"""

import json
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.locomo import DEFAULT_PATH, Conversation, conversations
from benchmarks.scopes import entry_of, index_of, question_of
from governance.recall.ranking.branches import search
from governance.recall.ranking.fusion import LEARNED_WEIGHTS, SEEDS
from governance.recall.ranking.signals import NAMES, examine

PENALTY = 0.004
STEPS = 12
# Conversations hold no facts and next to no identifiers, so these are set, and the rest are learned around them.
SET_WEIGHTS = {"fact.share": 4.0, "text.identifier": 4.0, "entity.shared": 0.3}


class Example(NamedTuple):
    signals: np.ndarray  # a line for each candidate
    wanted: np.ndarray  # sums to one over the evidence


def examples(conversation: Conversation) -> list[Example]:
    index = index_of(map(entry_of, conversation.turns))
    found = []
    for question in conversation.questions:
        (branches,), _ = search([index], question_of(question.text))
        (candidates,) = examine([(branches, branches.candidates(SEEDS))], 1, 1)
        wanted = np.array([index.ids[row] in question.evidence for row in candidates.rows], np.float32)
        if wanted.any():
            found.append(Example(candidates.signals.T, wanted / wanted.sum()))
    return found


def fit(training: Sequence[Example], without: tuple[str, ...] = ()) -> np.ndarray:
    """Damped Newton steps. Signals whose names begin with any of `without` stay at zero."""
    signals = np.concatenate([each.signals for each in training])
    wanted = np.concatenate([each.wanted for each in training])
    sizes = [len(each.wanted) for each in training]
    starts = np.cumsum([0, *sizes[:-1]])
    used = np.array([not name.startswith(without) for name in NAMES])
    learned = used & [name not in SET_WEIGHTS for name in NAMES]
    weights = np.array([SET_WEIGHTS.get(name, 0) for name in NAMES], np.float32) * used
    for _ in range(STEPS):
        sums = signals @ weights
        odds = np.exp(sums - np.maximum.reduceat(sums, starts).repeat(sizes))
        chances = odds / np.add.reduceat(odds, starts).repeat(sizes)
        weighted = signals * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        slope = signals.T @ (chances - wanted) / len(training) + PENALTY * weights
        curvature = (signals.T @ weighted - means.T @ means) / len(training) + PENALTY * np.eye(len(NAMES))
        free = learned & ((weights > 0) | (slope < 0))
        weights[free] = (weights[free] - 0.5 * np.linalg.solve(curvature[np.ix_(free, free)], slope[free])).clip(0)
    return weights


def main() -> None:
    data = conversations(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_PATH)
    weights = fit([example for conversation in data for example in examples(conversation)])
    by_name = {name: round(float(weight), 3) for name, weight in zip(NAMES, weights, strict=True)}
    LEARNED_WEIGHTS.write_text(json.dumps(by_name, indent=2) + "\n")


if __name__ == "__main__":
    main()
