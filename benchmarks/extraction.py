"""How much of LoCoMo the local extractor keeps, and what that costs in recall.

python -m benchmarks.extraction [PATH]
"""

import math
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from itertools import groupby
from statistics import mean
from typing import NamedTuple

from benchmarks.locomo import DEFAULT_PATH, Conversation, conversations, evidence_recall
from governance.formation.extract import Message, extract
from governance.inference.embedder import Vector, default_encoder
from governance.language.entities import entities
from governance.recall.ranking import Weights, ask, embedding_text, rank
from governance.storage.index import CURRENT, Entry, ScopeIndex
from governance.storage.terms import index_terms, quantise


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


@cache
def embed(text: str) -> Vector:
    return default_encoder().encode(text).vector


def entry(position: int, memory: Stored) -> Entry:
    terms = index_terms(
        text=memory.text,
        speaker=memory.speaker,
        observed_at=memory.observed_at,
        entities=entities(memory.text),
        facts=[],
        tags=[],
        metadata=None,
    )
    at = memory.observed_at.timestamp()
    vector = quantise(embed(memory.text))
    return Entry(str(position), vector, terms, "episodic", CURRENT, memory.episode, position, at, at, math.inf)


def recalls(conversation: Conversation, stored: Sequence[Stored]) -> list[float]:
    index = ScopeIndex()
    index.apply(entry(position, memory) for position, memory in enumerate(stored))
    now = max(turn.observed_at for turn in conversation.turns)
    found = []
    for question in conversation.questions:
        asked = ask(question.text, embed(embedding_text(question.text)), now=now)
        hits = rank([index], asked, weights=Weights(), linked=lambda ids: [], limit=10)
        turn_ids = dict.fromkeys(turn_id for hit in hits for turn_id in stored[int(hit.id)].turn_ids)
        found.append(evidence_recall(list(turn_ids), question.evidence))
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
