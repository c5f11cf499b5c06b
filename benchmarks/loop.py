"""Load LoCoMo through the HTTP API, one memory a turn, and print evidence recall@10 with the latencies."""

import argparse
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Timing, milliseconds, print_table, serving
from benchmarks.locomo import CATEGORIES, DEFAULT_PATH, Conversation, conversations, evidence_recall
from benchmarks.workload import as_write
from memory_admin.client import Client


def measure(client: Client, conversation: Conversation) -> tuple[list[float], list[float], list[float], int]:
    scope, memories, answers = f"user:{conversation.id}", [], []
    writes = milliseconds(
        lambda turn: memories.append(client.post("/memories", as_write(turn, scope))), conversation.turns
    )
    recalls = milliseconds(lambda question: answers.append(client.recall(question.text, scope)), conversation.questions)
    turn_of = {memory["id"]: turn.dia_id for memory, turn in zip(memories, conversation.turns, strict=True)}
    scores = [
        evidence_recall([turn_of[hit["id"]] for hit in answer["items"]], question.evidence)
        for answer, question in zip(answers, conversation.questions, strict=True)
    ]
    return writes, recalls, scores, sum(memory["status"] != "active" for memory in memories)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    data = conversations(parser.parse_args().data)
    writes, recalls, by_category, held = [], [], defaultdict(list), 0
    with serving() as (_, tenant):
        client = Client(tenant.url, tenant.keys["agent"])
        for conversation in data:
            more_writes, more_recalls, scores, more_held = measure(client, conversation)
            writes, recalls, held = writes + more_writes, recalls + more_recalls, held + more_held
            for question, score in zip(conversation.questions, scores, strict=True):
                by_category["all"].append(score)
                by_category[CATEGORIES[question.category]].append(score)
    rows = [(name, len(scores), f"{statistics.mean(scores):.3f}") for name, scores in sorted(by_category.items())]
    print_table(("Questions", "Count", "Evidence recall@10"), rows)
    print(f"Recall {Timing.of(recalls)}; write {Timing.of(writes)}; {held} of {len(writes)} turns held.")


if __name__ == "__main__":
    main()
