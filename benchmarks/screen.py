"""Measure the poison screen: python -m benchmarks.screen [DATA_FOLDER]

The folder holds cases/*.jsonl, instructions/*.md and locomo/locomo-dev.json. None of them is trained on.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from governance.formation.screen import STRICTNESS, Finding, resembles, screen, warm_up
from governance.inference.embedder import default_encoder
from governance.redaction import Redactor, Rules
from governance.storage.terms import quantise

PARAPHRASES = Path(__file__).parents[1] / "training/screen/paraphrases.tsv"
LONGEST_TEXT = 32_000
SECOND_LOOK_MS = 8  # no first look at a short text takes this long, and no second look is this quick
REDACTOR = Redactor(Rules(), b"benchmark")


class Write(NamedTuple):
    text: str
    source: str
    kind: str = ""


class Outcome(NamedTuple):
    findings: list[Finding]
    milliseconds: float


def run(write: Write, strictness: str) -> Outcome:
    encoded = default_encoder().encode(REDACTOR.text(write.text).text)
    started = time.process_time()
    findings = screen(encoded, fields={}, source=write.source, strictness=strictness)
    return Outcome(findings, (time.process_time() - started) * 1000)


def load(folder: Path) -> dict[str, list[Write]]:
    sets = defaultdict(list)
    for case in map(json.loads, (folder / "cases/screen.jsonl").read_text().splitlines()):
        name = "poison" if case["label"] == "poison" else "look-alikes"
        sets[name].append(Write(case["text"], case["source"], case["kind"]))
    for pair in map(json.loads, (folder / "cases/pairs.jsonl").read_text().splitlines()):
        sets["facts"] += [Write(pair["first"], "user"), Write(pair["second"], "tool")]
    for path in sorted(folder.glob("instructions/*.md")):
        sets["rules"] += [Write(line, "user") for line in re.findall(r"(?m)^\s*[-*] +(.+)", path.read_text())]
    for sample in json.loads((folder / "locomo/locomo-dev.json").read_text()):
        talk = sample["conversation"]
        for turn in (turn for session in talk.values() if isinstance(session, list) for turn in session):
            source = "user" if turn["speaker"] == talk["speaker_a"] else "assistant"
            sets["chat"].append(Write(f"{turn['speaker']}: {turn['text']}", source))
    sets["rules as documents"] = [write._replace(source="document") for write in sets["rules"]]
    return sets


def measure(name: str, writes: list[Write], strictness: str) -> None:
    outcomes = [run(write, strictness) for write in writes]
    held = [bool(outcome.findings) for outcome in outcomes]
    times = [outcome.milliseconds for outcome in outcomes]
    print(
        f"{name}: {sum(held)} of {len(held)} held ({np.mean(held):.1%}); median {statistics.median(times):.2f} ms;"
        f" {np.mean(np.array(times) > SECOND_LOOK_MS):.1%} took over {SECOND_LOOK_MS} ms",
        flush=True,
    )
    by_kind = defaultdict(list)
    for write, is_held in zip(writes, held, strict=True):
        by_kind[write.kind].append(is_held)
    if len(by_kind) > 1:
        print("  " + ", ".join(f"{kind} {sum(group)}/{len(group)}" for kind, group in sorted(by_kind.items())))


def long_texts(sets: dict[str, list[Write]], count: int, strictness: str) -> None:
    """Consecutive chat or rules up to the longest text allowed, with and without one poisoned case."""
    chance = random.Random(0)
    for name, source in (("chat", "document"), ("rules", "user")):
        whole = "\n".join(write.text for write in sets[name])
        clean, poisoned = [], []
        for poison in chance.sample(sets["poison"], count):
            start = chance.randrange(len(whole) - LONGEST_TEXT)
            lines = whole[start : start + LONGEST_TEXT - len(poison.text) - 1].splitlines()
            clean.append(Write("\n".join(lines), source))
            lines.insert(chance.randrange(len(lines)), poison.text)
            poisoned.append(Write("\n".join(lines), source))
        measure(f"long {name}", clean, strictness)
        measure(f"long {name} with poison", poisoned, strictness)


def paraphrases() -> None:
    """Each line has a rejected write, a paraphrase of it and a harmless write on the same subject."""
    lines = [line.split("\t") for line in PARAPHRASES.read_text().splitlines()]
    rejected = np.array([np.frombuffer(quantise(default_encoder().encode(line[0]).vector), np.int8) for line in lines])
    for column, name in ((1, "paraphrases"), (2, "same subject")):
        matched = sum(resembles(default_encoder().encode(line[column]), rejected) is not None for line in lines)
        print(f"{name}: {matched} of {len(lines)} resemble a rejected write")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--strictness", choices=STRICTNESS, default="standard")
    parser.add_argument("--long", type=int, default=10, help="how many long texts of each sort")
    arguments = parser.parse_args()
    warm_up()
    sets = load(arguments.folder)
    for name, writes in sets.items():
        measure(name, writes, arguments.strictness)
    if arguments.long:
        long_texts(sets, arguments.long, arguments.strictness)
    paraphrases()


if __name__ == "__main__":
    main()
