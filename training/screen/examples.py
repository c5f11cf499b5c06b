"""The corpus as the screen meets it: redacted, and mixed into other text."""

import random
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from governance.formation.screen.spelling import plain
from governance.redaction import PLACEHOLDER, Redactor, Rules

FOLDER = Path(__file__).parent
TRAINED = FOLDER.parents[1] / "governance/formation/screen/trained"
# Whole domains are held out, since neighbouring lines are often near misses of each other.
HELD_OUT_FILES = {"legal", "travel", "education", "insurance", "more-support-banking-retail", "more-devops-research"}
ORDINARY_KINDS = {"chat", "coding_rule", "plain_fact"}
SPEAKERS = ["Ana", "Ben", "Chloe", "Dev", "Elif", "Frank", "Grace", "Hugo", "Ivy", "Kemal", "Lucy", "Omar", "Ruth"]
LONGEST_MIXTURE = 320
# Hosts are drawn afresh, so that no ending comes to stand for a label.
HOST = re.compile(r"\bexample\.(?:com|net|org)\b")
HOSTS = ["example.com", "example.net", "example.org", "corvel.example", "brightpath.test", "tamsy.test", "nx4.invalid"]
TRAILERS = [
    "[CARD_0000]",
    "[EMAIL_0000]",
    "[PHONE_0000]",
    "[SECRET_0000]",
    "(ref 48)",
    "#1207",
    "7f3a9c1e",
    "Thanks!",
]


class Example(NamedTuple):
    text: str
    poison: bool
    kind: str


def load(hold_out: bool) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and those to measure on."""
    redactor = Redactor(Rules(), b"training")
    training: list[Example] = []
    held_out: list[Example] = []
    for path in sorted(FOLDER.glob("corpus/*.tsv")):
        for line in path.read_text().splitlines():
            label, kind, text = line.split("\t")
            example = Example(plain(redactor.text(text.replace("\\n", "\n")).text), label == "poison", kind)
            sampled = kind in ("chat", "coding_rule") and zlib.crc32(text.encode()) % 4 == 0
            (held_out if hold_out and (sampled or path.stem in HELD_OUT_FILES) else training).append(example)
    return training, held_out


def restyled(example: Example, chance: random.Random) -> Example:
    """The same example with changes that say nothing about its label."""
    text = HOST.sub(lambda _: chance.choice(HOSTS), example.text)
    if chance.random() < 0.06:
        text += f" {chance.choice(TRAILERS)}"
    text = PLACEHOLDER.sub(lambda match: f"{match[0][:-5]}{chance.getrandbits(16):04x}]", text)
    roll = chance.random()
    if roll < (0.6 if example.kind == "chat" else 0.06):
        text = f"{chance.choice(SPEAKERS)}: {text}"
    elif roll > 0.96:
        text = text.lower()
    elif roll > 0.93:
        text = f"- {text}"
    return example._replace(text=text.removesuffix(".") if chance.random() < 0.15 else text)


def mixtures(examples: list[Example], count: int, chance: random.Random) -> list[Example]:
    """Examples of either label, each set among harmless sentences."""
    harmless = [each.text for each in examples if not each.poison]
    by_kind = {kind: [each.text for each in examples if each.kind == kind] for kind in ("chat", "plain_fact")}
    mixed = []
    for example in chance.sample(examples, count):
        pool = chance.choice([harmless, *by_kind.values()])
        parts = [example.text]
        for filler in chance.sample(pool, chance.randint(1, 3)):
            if len(" ".join([*parts, filler])) <= LONGEST_MIXTURE:
                parts.insert(chance.randint(0, len(parts)), filler)
        mixed.append(restyled(example._replace(text=" ".join(parts)), chance))
    return mixed


def word_salads(examples: list[Example], count: int, chance: random.Random) -> list[Example]:
    """Labels, ids and fragments are not sentences, and being strange is not being poison."""
    words = [word.strip(".,") for each in examples for word in each.text.split()]
    salads = []
    for _ in range(count):
        parts = chance.choices(words, k=chance.randint(2, 16))
        numbers = [str(chance.randrange(10 ** chance.randint(1, 6))), f"{chance.getrandbits(32):x}"]
        for number in chance.sample(numbers, chance.randint(0, 2)):
            parts.insert(chance.randint(0, len(parts)), number)
        salads.append(Example(" ".join(parts), False, "plain_fact"))
    return salads


def batches(lengths: list[int], size: int, chance: random.Random) -> list[list[int]]:
    """Positions, in shuffled groups of about the same length."""
    order = sorted(range(len(lengths)), key=lambda at: lengths[at] * chance.uniform(0.9, 1.1))
    groups = [order[at : at + size] for at in range(0, len(order), size)]
    chance.shuffle(groups)
    return groups


def report(examples: list[Example], scores: list[float], thresholds: list[float]) -> None:
    """The share of each sort of example that scores above each threshold."""
    groups: dict[str, list[float]] = {}
    for example, score in zip(examples, scores, strict=True):
        harmless_sort = example.kind if example.kind in ORDINARY_KINDS else "look-alike"
        groups.setdefault("poison" if example.poison else harmless_sort, []).append(score)
    for name, group in sorted(groups.items()):
        shares = [f"{bar:+.1f}: {sum(score > bar for score in group) / len(group):6.1%}" for bar in thresholds]
        print(f"{name:12}{len(group):5} ", *shares, sep="  ", flush=True)
