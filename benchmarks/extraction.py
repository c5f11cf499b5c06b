"""How much of LoCoMo the local extractor keeps, and what that costs in recall.

python -m benchmarks.extraction [PATH]
"""

import sys
import time
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from statistics import mean
from typing import NamedTuple

from benchmarks.locomo import DEFAULT_PATH, Conversation, Turn, conversations, evidence_recall
from benchmarks.scopes import entry_of, index_of, question_of
from governance.formation.extract import Message, extract
from governance.recall.ranking import Weights, rank


class Stored(NamedTuple):
    text: str
    speaker: str
    episode: str
    observed_at: datetime
    turn_ids: list[str]
    characters: int  # of the conversation's own text


def every_turn(conversation: Conversation) -> list[Stored]:
    return [
        Stored(turn.text, turn.speaker, turn.episode, turn.observed_at, [turn.dia_id], len(turn.text.split(": ", 1)[1]))
        for turn in conversation.turns
    ]


def extracted(conversation: Conversation, second_role: str) -> list[Stored]:
    first_speaker = conversation.turns[0].speaker
    stored = []
    for episode, of_episode in groupby(conversation.turns, key=lambda turn: turn.episode):
        turns = list(of_episode)
        messages = [
            Message(
                role="user" if turn.speaker == first_speaker else second_role,
                content=turn.text.split(": ", 1)[1],
                at=turn.observed_at,
                name=turn.speaker,
            )
            for turn in turns
        ]
        for memory in extract(messages).memories:
            turn_ids = [turns[span.position].dia_id for span in memory.spans]
            characters = sum(span.end - span.start for span in memory.spans)
            stored.append(Stored(memory.text, memory.speaker, episode, memory.observed_at, turn_ids, characters))
    return stored


def recalls(conversation: Conversation, stored: Sequence[Stored]) -> list[float]:
    index = index_of(
        entry_of(Turn(str(position), memory.text, memory.speaker, memory.episode, memory.observed_at, position))
        for position, memory in enumerate(stored)
    )
    found = []
    for question in conversation.questions:
        hits = rank([index], question_of(question.text), weights=Weights(), linked=lambda ids: [], limit=10)
        turn_ids = dict.fromkeys(turn_id for hit in hits for turn_id in stored[int(hit.id)].turn_ids)
        found.append(evidence_recall(list(turn_ids), question.evidence, k=len(turn_ids)))
    return found


def main() -> None:
    samples = conversations(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_PATH)
    turns = [turn for sample in samples for turn in every_turn(sample)]
    print(f"{len(turns)} turns, {sum(len(sample.questions) for sample in samples)} questions")
    print(f"{'':24} memories  turns kept  text kept  recall@10  CPU ms a turn")
    for label, role in [("one memory a turn", None), ("two users", "user"), ("user and assistant", "assistant")]:
        began = time.process_time()
        stores = [extracted(sample, role) if role else every_turn(sample) for sample in samples]
        milliseconds = 1000 * (time.process_time() - began) / len(turns)
        turns_kept = sum(len({turn_id for memory in store for turn_id in memory.turn_ids}) for store in stores)
        text_kept = sum(memory.characters for store in stores for memory in store) / sum(t.characters for t in turns)
        recall = mean(each for sample, store in zip(samples, stores, strict=True) for each in recalls(sample, store))
        print(
            f"{label:24} {sum(map(len, stores)):8} {turns_kept / len(turns):11.3f} {text_kept:10.3f}"
            f" {recall:10.3f} {milliseconds:14.1f}"
        )


if __name__ == "__main__":
    main()
