"""Consolidate a growing scope in the real worker, and time recalls meanwhile."""

import argparse
import random
import time
from pathlib import Path

from benchmarks.harness import Timing, milliseconds, print_table, serving, timed
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.workload import batches, distinct_questions
from memory_admin.client import Client

SYLLABLES = ["ka", "mi", "ro", "ta", "lin", "ve", "sor", "an", "el", "du", "bra", "nos", "ith", "or", "zu", "pe"]
ATTRIBUTES = {
    "{} lives in {}.": ["Lisbon", "Osaka", "Nairobi", "Quito", "Tartu", "Perth", "Leeds", "Pune"],
    "{} works as {}.": ["a nurse", "a welder", "an actuary", "a teacher", "a pilot", "a baker"],
    "{} prefers to be contacted by {}.": ["e-mail", "phone", "post", "text message"],
    "{} is on the {} plan.": ["free", "basic", "family", "business"],
    "{} spends weekends {}.": ["rowing", "gardening", "playing chess", "hiking", "painting"],
}


def customer_facts(count: int) -> list[str]:
    """Five facts about each of many people. One in fifty is stated again with another value."""
    chance, facts = random.Random(0), {}
    while len(facts) < count:
        name = " ".join("".join(chance.sample(SYLLABLES, 3)).title() for _ in range(2))
        for sentence, values in ATTRIBUTES.items():
            for value in chance.sample(values, 2 if chance.random() < 0.02 else 1):
                facts[sentence.format(name, value)] = None
    return list(facts)[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    parser.add_argument("--memories", type=int, default=20_000)
    options = parser.parse_args()
    facts, rows = customer_facts(options.memories), []
    questions = iter(distinct_questions(options.data) + [f"Is it true that {fact}" for fact in facts])
    with serving() as (_, tenant):
        client = Client(tenant.url, tenant.keys["reviewer"], timeout=120)

        def recall(question: str) -> None:
            client.recall(question, "agent:crm")

        for warming in ("Ana lives in Lisbon.", "Ana lives in Berlin."):
            client.remember(warming, "user:warm-up")
        tenant.wait_for_jobs(600)
        step = options.memories // 4
        for part, quarter in enumerate(batches(facts, step), 1):
            start, busy = time.perf_counter(), []
            for batch in batches(quarter, 500):
                client.remember_many([{"text": text, "scope": "agent:crm"} for text in batch])
            while client.request("GET", "/status")["pending_jobs"]:
                busy += milliseconds(recall, [next(questions) for _ in range(5)])
                time.sleep(0.5)
            rate = len(quarter) / (time.perf_counter() - start)
            idle = timed(recall, [next(questions) for _ in range(100)])
            rows.append((f"{part * step:,}", f"{rate:.0f}", Timing.of(busy) if busy else "done already", idle))
    print_table(("Scope size", "Written and consolidated a second", "Recall meanwhile", "Recall when idle"), rows)


if __name__ == "__main__":
    main()
