"""How well and how fast the local judge sorts pairs, and how often it disturbs memories that all hold together.

python -m benchmarks.judge [--pairs FILE] [--locomo FILE] [--show]
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import locomo
from governance.inference.embedder import Vector, default_encoder
from governance.inference.judge import Verdict, judge, worth_judging

NEIGHBOURS = 5
PAIRS = Path(__file__).with_name("judge_pairs.jsonl")
STORES = Path(__file__).with_name("judge_stores.json")


@cache
def vector(text: str) -> Vector:
    return default_encoder().encode(text).vector


def decide(first: str, second: str, cosine: float) -> Verdict | None:
    return judge(first, second, cosine) if worth_judging(first, second, cosine) else None


def score_pairs(path: Path, show: bool) -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    missed_kinds: Counter[str] = Counter()
    lossless: Counter[bool] = Counter()
    for line in path.read_text().splitlines():
        pair = json.loads(line)
        first, second = pair["first"], pair["second"]
        verdict = decide(first, second, float(vector(first) @ vector(second)))
        answer = verdict.relation if verdict else "compatible"
        outcomes[pair["label"], answer] += 1
        if verdict and verdict.lossless:
            lossless[pair["label"] == "duplicate"] += 1
        if answer != pair["label"]:
            missed_kinds[f"{pair['kind']} ({answer if verdict else 'not judged'})"] += 1
            if show:
                print(f"  {pair['label']}, but {verdict}: {first} | {second}")

    print(f"{path.name}: {outcomes.total()} pairs")
    for relation in ("conflict", "duplicate"):
        right = outcomes[relation, relation]
        answered = sum(count for (_, answer), count in outcomes.items() if answer == relation)
        labelled = sum(count for (label, _), count in outcomes.items() if label == relation)
        print(f"  {relation}: precision {right / answered:.3f}, recall {right / labelled:.3f}")
    print(f"  lossless: {lossless[True]} duplicates, {lossless[False]} others")
    print(f"  errors: {dict(missed_kinds.most_common())}")


def consolidate(name: str, stores: Iterable[list[str]], show: bool) -> None:
    """Compares each text with its nearest earlier ones. Only the cheap tests and the judge are timed."""
    memories = judged = cases = 0
    seconds = 0.0
    for texts in stores:
        vectors = np.array([vector(text) for text in texts])
        for position, text in enumerate(texts):
            cosines = vectors[:position] @ vectors[position]
            nearest = np.argsort(-cosines)[:NEIGHBOURS]
            began = time.process_time()
            verdicts = {texts[at]: decide(texts[at], text, float(cosines[at])) for at in nearest}
            seconds += time.process_time() - began
            raised = {
                earlier: verdict
                for earlier, verdict in verdicts.items()
                if verdict and verdict.relation != "compatible" and not verdict.lossless
            }
            memories += 1
            judged += sum(verdict is not None for verdict in verdicts.values())
            cases += bool(raised)
            for earlier, verdict in raised.items() if show else ():
                print(f"  {verdict.relation} {verdict.confidence:.2f}: {earlier} | {text}")
    print(
        f"{name}: {cases} of {memories} memories in a case ({cases / memories:.2%}), "
        f"{judged / memories:.2f} pairs judged a memory, {memories / seconds:.0f} memories a CPU second"
    )


def records(subjects: list[str], attributes: dict[str, list[str]]) -> list[str]:
    """One value of each attribute for each subject, in a seeded order."""
    chance = random.Random(0)
    texts = [
        template.format(subject, chance.choice(values))
        for subject in subjects
        for template, values in attributes.items()
    ]
    chance.shuffle(texts)
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, default=Path("../shared/data/cases/pairs.jsonl"))
    parser.add_argument("--locomo", type=Path, default=locomo.DEFAULT_PATH)
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()

    score_pairs(arguments.pairs, arguments.show)
    score_pairs(PAIRS, arguments.show)
    turns = [[turn.text for turn in each.turns] for each in locomo.conversations(arguments.locomo)]
    consolidate("LoCoMo", turns, arguments.show)
    stores = json.loads(STORES.read_text())
    for name, store in stores["records"].items():
        consolidate(name, [records(**store)], arguments.show)
    consolidate("one subject a store", stores["profiles"].values(), arguments.show)


if __name__ == "__main__":
    main()
