"""Memory Admin over HTTP beside its peers in-process, on the same writes and distinct questions, in one run.

Needs SERVICES_DATABASE_URL, a PostgreSQL with pgvector for LangGraph's store. `make bench` starts one.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.chart import draw_bars
from benchmarks.harness import Timing, milliseconds, print_table, serving
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.workload import batches, distinct_questions, distinct_writes
from memory_admin.client import Client
from tests.server import ServedTenant

Runner = Callable[[str, Sequence[Any]], list[float]]

OURS, FASTEST, MEM0 = "Memory Admin", "LangGraph PostgresStore", "mem0ai"
SMALL, LARGE, BATCH, ROUND = 600, 20_000, 500, 50


def ours(tenant: ServedTenant) -> Runner:
    client = Client(tenant.url, tenant.keys["agent"], timeout=120)
    calls: dict[str, Callable[[Any], object]] = {
        "bulk": client.remember_many,
        "write": lambda write: client.post("/memories", write),
        "recall": lambda asked: client.recall(asked["query"], asked["scope"]),
    }

    def run(operation: str, inputs: Sequence[Any]) -> list[float]:
        taken = milliseconds(calls[operation], inputs)
        tenant.wait_for_jobs()  # our background work must not slow a peer's turn
        return taken

    return run


def peer(python: Path, name: str) -> Runner:
    command = [python, Path(__file__).with_name("peers") / "peer.py", name]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(operation: str, inputs: Sequence[Any]) -> list[float]:
        print(json.dumps([operation, inputs]), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    return run


def in_turns(runners: dict[str, Runner], operation: str, inputs: Sequence[Any], size: int) -> dict[str, list[float]]:
    """Each store takes a round in turn, so that a slow spell of the machine falls on all alike."""
    taken = defaultdict(list)
    for part in batches(inputs, size):
        for name, run in runners.items():
            taken[name] += run(operation, part)
    return taken


def compare(runners: dict[str, Runner], data: Path) -> tuple[dict[str, dict[str, Timing]], dict[str, float]]:
    questions, timings = iter(distinct_questions(data)), {}

    def time_recalls(among: dict[str, Runner], scope: str) -> dict[str, Timing]:
        asked = [{"scope": scope, "query": next(questions)} for _ in range(320)]
        in_turns(among, "recall", asked[:20], ROUND)
        return {name: Timing.of(taken) for name, taken in in_turns(among, "recall", asked[20:], ROUND).items()}

    small = distinct_writes(data, "user:small", SMALL, seed=1)
    first_load = in_turns(runners, "bulk", [small[:300]], 1)
    singly = in_turns(runners, "write", small[300:], ROUND)
    timings["Write"] = {name: Timing.of(taken) for name, taken in singly.items()}
    runners[FASTEST]("settle", [None])
    timings[f"Recall among {SMALL}"] = time_recalls(runners, "user:small")

    scaling = {name: runners[name] for name in (OURS, FASTEST)}  # mem0ai would take many minutes to load
    load = in_turns(scaling, "bulk", list(batches(distinct_writes(data, "user:large", LARGE, seed=2), BATCH)), 4)
    runners[FASTEST]("settle", [None])
    timings[f"Recall among {LARGE:,}"] = time_recalls(scaling, "user:large")
    rates = {name: LARGE / sum(taken) * 1000 for name, taken in load.items()}
    return timings, rates | {MEM0: 300 / first_load[MEM0][0] * 1000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers/bin/python"))
    parser.add_argument("--chart", type=Path, help="Where to draw the medians, as SVG.")
    options = parser.parse_args()
    with serving() as (_, tenant):
        runners = {OURS: ours(tenant), FASTEST: peer(options.peers, "langgraph"), MEM0: peer(options.peers, "mem0")}
        for run in runners.values():
            run("write", distinct_writes(options.data, "user:warm-up", 10, seed=0))
        timings, rates = compare(runners, options.data)
    rows = [
        (job, *(row.get(name, "not run") for name in runners), f"{row[FASTEST].median / row[OURS].median:.2f}×")
        for job, row in timings.items()
    ]
    rows.append(("Bulk, a second", *(f"{rates[name]:.0f}" for name in runners), f"{rates[OURS] / rates[FASTEST]:.2f}×"))
    print_table(("", *runners, "Our speed against LangGraph"), rows)
    if options.chart:
        medians = {job: {name: timing.median for name, timing in row.items()} for job, row in timings.items()}
        options.chart.write_text(draw_bars(medians, OURS))


if __name__ == "__main__":
    main()
