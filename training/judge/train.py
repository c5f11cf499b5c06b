"""Fit the judge's two heads: python -m training.judge.train

It needs scikit-learn beside the product's libraries. The models' states are kept in --cache between runs.
"""

import argparse
import json
import shelve
import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import GroupKFold

from governance.inference.embedder import Vector, default_encoder
from governance.inference.judge import worth_judging
from governance.inference.judge.alignment import alignment
from governance.inference.judge.local import CLEARED_ABOVE
from governance.inference.judge.reader import FOLDER, reader, token_ids
from governance.inference.judge.verdict import RELATIONS

HERE = Path(__file__).parent
NEIGHBOURS = 6
INVERSE_PENALTY = 0.002
ALIGNMENT_GAIN = 4  # so that the penalty does not drown a few dozen features among thousands
# Odds for each relation. Rewordings from new domains look less alike than those here, so duplicates get more.
PRIOR = np.array([1, 2, 1])
COMPATIBLE = RELATIONS.index("compatible")


@dataclass(frozen=True)
class Example:
    first: str
    second: str
    label: str
    group: str  # examples of one group share texts, so they stay in one fold
    derived: bool = False


def written_pairs() -> list[Example]:
    """Each pair as written, and again with a rewording in place of its first text."""
    rows = [json.loads(line) for line in (HERE / "pairs.jsonl").read_text().splitlines()]
    examples = []
    for first, group in groupby(rows, key=lambda row: row["first"]):
        family = list(group)
        examples += [Example(first, row["second"], row["label"], first) for row in family]
        if rewording := next((row for row in family if row["label"] == "duplicate"), None):
            others = [row for row in family if row is not rewording]
            examples += [Example(rewording["second"], row["second"], row["label"], first, True) for row in others]
        # These relations hold in either order.
        mirrored = [row for row in family if row["kind"] in ("refinement", "verbose_restatement", "implied")]
        examples += [Example(row["second"], first, row["label"], first, True) for row in mirrored]
    return examples


def store_pairs() -> list[Example]:
    """All the memories of a store hold together, so its nearest neighbours are what the judge must leave alone."""
    examples = []
    for name, texts in json.loads((HERE / "stores.json").read_text()).items():
        for position, text in enumerate(texts):
            nearest = sorted(texts[:position], key=lambda earlier: -cosine(earlier, text))[:NEIGHBOURS]
            examples += [
                Example(earlier, text, "compatible", name, True)
                for earlier in nearest
                if worth_judging(earlier, text, cosine(earlier, text))
            ]
    return examples


@cache
def vector(text: str) -> Vector:
    return default_encoder().encode(text).vector


def cosine(first: str, second: str) -> float:
    return float(vector(first) @ vector(second))


def features(examples: list[Example], cache_path: Path) -> dict[str, NDArray]:
    """What each head sees, in the order in which the judge joins it."""

    def states(name: str, premise: str, hypothesis: str) -> NDArray:
        key = json.dumps([name, premise, hypothesis])
        if key not in kept:
            kept[key] = reader(name).states(token_ids(premise), token_ids(hypothesis))
        return kept[key]

    with shelve.open(str(cache_path)) as kept:
        aligned = [alignment(each.first, each.second, cosine(each.first, each.second)) for each in examples]
        quick = np.hstack([aligned, [states("quick", each.second, each.first) for each in examples]])
        careful = np.hstack([quick, [states("careful", each.first, each.second) for each in examples]])
    return {"quick": quick, "careful": careful}


def fit(rows: NDArray, labels: NDArray) -> tuple[NDArray, NDArray]:
    """Weights and bias that apply to raw features."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    spread[: len(alignment("", "", 0))] /= ALIGNMENT_GAIN
    model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    model.fit((rows - mean) / spread, labels)
    weights = model.coef_ / spread
    return weights.astype(np.float32), (model.intercept_ - weights @ mean + np.log(PRIOR)).astype(np.float32)


def held_out_probabilities(rows: NDArray, labels: NDArray, groups: list[str]) -> NDArray:
    scores = np.zeros((len(rows), len(RELATIONS)))
    for train, test in GroupKFold(4).split(rows, groups=groups):
        weights, bias = fit(rows[train], labels[train])
        scores[test] = rows[test] @ weights.T + bias
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def cross_validate(examples: list[Example], seen: dict[str, NDArray], labels: NDArray) -> None:
    groups = [each.group for each in examples]
    quick, careful = (held_out_probabilities(seen[name], labels, groups) for name in ("quick", "careful"))
    passed = np.array([worth_judging(each.first, each.second, cosine(each.first, each.second)) for each in examples])
    answers = np.where(passed & (quick[:, COMPATIBLE] <= CLEARED_ABOVE), careful.argmax(axis=1), COMPATIBLE)
    written = np.array([not each.derived for each in examples])
    print(classification_report(labels[written], answers[written], target_names=RELATIONS, digits=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "judge-states"))
    parser.add_argument("--cross-validate", action="store_true", help="also score held-out groups, end to end")
    arguments = parser.parse_args()

    examples = written_pairs() + store_pairs()
    labels = np.array([RELATIONS.index(each.label) for each in examples])
    seen = features(examples, arguments.cache)
    for name, rows in seen.items():
        weights, bias = fit(rows, labels)
        np.savez(FOLDER / f"{name}.npz", weights=weights, bias=bias)
    print(f"Fitted on {len(examples)} pairs.")
    if arguments.cross_validate:
        cross_validate(examples, seen, labels)


if __name__ == "__main__":
    main()
