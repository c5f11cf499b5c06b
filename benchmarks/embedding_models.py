"""Recall and noise with another embedding model, with and without its calibration.

python -m benchmarks.embedding_models MODEL [--data locomo.json] [--conversations 4]
"""

import argparse
import re
from collections.abc import Iterable
from statistics import mean

from benchmarks.harness import print_table
from benchmarks.locomo import DEFAULT_PATH, Conversation, conversations, evidence_recall
from benchmarks.recall_quality import UNRELATED
from benchmarks.scopes import NOW, entry_of, index_of
from governance.inference.embedder import Vector
from governance.inference.names import DEFAULT_MODEL
from governance.inference.vectors import embed, uncalibrated
from governance.recall.ranking import Weights, ask, rank
from governance.storage.index import ScopeIndex
from governance.storage.terms import quantise

OFF_TOPIC = re.split(r"[|\n]", UNRELATED)


def answers(index: ScopeIndex, queries: Iterable[str], vectors: dict[str, Vector]) -> list[list[str]]:
    asked = (ask(query, vectors[query], now=NOW) for query in queries)
    ranked = (rank([index], each, weights=Weights(), linked=lambda ids: [], limit=10) for each in asked)
    return [[hit.id for hit in hits] for hits in ranked]


def measure(data: list[Conversation], vectors: dict[str, Vector]) -> tuple[str, str]:
    found: list[float] = []
    noise: list[bool] = []
    for each in data:
        index = index_of(entry_of(turn)._replace(vector=quantise(vectors[turn.text])) for turn in each.turns)
        returned = answers(index, (question.text for question in each.questions), vectors)
        found += [evidence_recall(ids, asked.evidence) for ids, asked in zip(returned, each.questions, strict=True)]
        noise += map(bool, answers(index, OFF_TOPIC, vectors))
    return f"{mean(found):.3f} of {len(found)}", f"{mean(noise):.0%} of {len(noise)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--data", default=DEFAULT_PATH)
    parser.add_argument("--conversations", type=int, default=4)
    options = parser.parse_args()
    data = conversations(options.data)[: options.conversations]
    texts = OFF_TOPIC + [turn.text for each in data for turn in each.turns]
    texts += [question.text for each in data for question in each.questions]
    trials = [(DEFAULT_MODEL, "", embed), (options.model, "no", uncalibrated), (options.model, "yes", embed)]
    rows = (
        (model, calibrated, *measure(data, dict(zip(texts, run(model, texts), strict=True))))
        for model, calibrated, run in trials
    )
    print_table(["Model", "Calibrated", "Recall@10", "Unrelated questions answered"], rows)


if __name__ == "__main__":
    main()
