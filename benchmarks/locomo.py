"""The LoCoMo conversations (Maharana et al., 2024; CC BY-NC 4.0) as one memory a turn, and their metric."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

DEFAULT_PATH = Path("../shared/data/locomo/locomo-dev.json")
CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}


class Turn(NamedTuple):
    dia_id: str
    text: str
    speaker: str
    episode: str
    observed_at: datetime
    position: int


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    category: int


class Conversation(NamedTuple):
    id: str
    turns: list[Turn]
    questions: list[Question]


def conversations(path: Path | str = DEFAULT_PATH) -> list[Conversation]:
    """Questions are those of categories 1 to 4 whose evidence names a turn that exists."""
    found = []
    for sample in json.loads(Path(path).read_bytes()):
        turns = list(_turns(sample["conversation"]))
        known = {turn.dia_id for turn in turns}
        questions = [
            Question(each["question"], evidence, each["category"])
            for each in sample["qa"]
            if each["category"] in CATEGORIES
            and (evidence := frozenset(re.findall(r"D\d+:\d+", " ".join(each["evidence"]))) & known)
        ]
        found.append(Conversation(sample["sample_id"], turns, questions))
    return found


def evidence_recall(returned: Sequence[str], evidence: Collection[str], k: int = 10) -> float:
    """The share of a question's evidence turns among the first k returned."""
    return len(set(returned[:k]).intersection(evidence)) / len(evidence)


def _turns(conversation: dict[str, Any]) -> Iterator[Turn]:
    for episode, turns in conversation.items():
        if not isinstance(turns, list):
            continue
        began = datetime.strptime(conversation[f"{episode}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for position, turn in enumerate(turns):
            image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            text = f"{turn['speaker']}: {turn['text']}{image}"
            yield Turn(turn["dia_id"], text, turn["speaker"], episode, began, position)
