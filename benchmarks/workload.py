"""Writes and questions for timing, made from LoCoMo so that their lengths and words are realistic."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.locomo import Turn, conversations

TURNS_AN_EPISODE = 25


def as_write(turn: Turn, scope: str) -> dict[str, Any]:
    fields = {"speaker": turn.speaker, "episode": turn.episode, "observed_at": turn.observed_at.isoformat()}
    return {"text": turn.text, "scope": scope, "type": "episodic", "source": "user", **fields}


def distinct_writes(path: Path, scope: str, count: int, seed: int) -> list[dict[str, Any]]:
    """Each is a turn with its last sentence taken from another turn."""
    turns = [turn for conversation in conversations(path) for turn in conversation.turns]
    chance, writes = random.Random(seed), {}
    while len(writes) < count:
        turn, other = chance.choice(turns), chance.choice(turns)
        opening = _sentences(turn.text)[:-1] or [f"{turn.speaker}:"]
        text = " ".join([*opening, _sentences(other.text.partition(": ")[2])[-1]])
        episode = f"chat-{len(writes) // TURNS_AN_EPISODE}"
        writes.setdefault(text, as_write(turn._replace(text=text, episode=episode), scope))
    return list(writes.values())


def distinct_questions(path: Path) -> list[str]:
    questions = sorted({question.text for each in conversations(path) for question in each.questions})
    random.Random(0).shuffle(questions)
    return questions


def batches(items: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]) +", text.strip())
