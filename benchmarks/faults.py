"""Many clients write, recall and review on a `serve` whose processes are killed. Nothing acknowledged may be lost.

Runs on SQLite, or on DATABASE_URL and REDIS_URL. With `--kills 0` it is a load test, and allows no failed request.
"""

import argparse
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchmarks.harness import Timing, megabytes, print_table, serving
from memory_admin.client import Client, MemoryAdminError, Unavailable
from tests.server import ServedTenant, Server, wait_until

THINGS = ["tent", "kettle", "harbour", "invoice", "violin", "orchard", "ferry", "ledger"]


@dataclass
class Ledger:
    """What the server acknowledged."""

    statuses: dict[str, set[str]] = field(default_factory=dict)  # the states that each memory may be in
    outcomes: Counter[str] = field(default_factory=Counter)
    recall_times: list[float] = field(default_factory=list)


def one_round(agent: Client, reviewer: Client, chance: random.Random, ledger: Ledger) -> None:
    scope = "org" if chance.random() < 0.2 else f"user:{chance.randrange(20)}"
    text = f"The {chance.choice(THINGS)} numbered {chance.randrange(10**5)} was checked"
    memory = agent.post("/memories", {"text": text, "scope": scope, "type": "episodic"})
    ledger.statuses[memory["id"]] = {memory["status"]}
    if memory["case_id"]:
        ledger.statuses[memory["id"]].add("active")  # until the answer comes, the decision may or may not stand
        reviewer.post(f"/reviews/{memory['case_id']}/decision", {"action": "approve", "reason": "checked"})
        ledger.statuses[memory["id"]] = {"active"}
    start = time.perf_counter()
    agent.recall(f"When was the {chance.choice(THINGS)} checked?", scope)
    ledger.recall_times.append((time.perf_counter() - start) * 1000)


def keep_calling(tenant: ServedTenant, seed: int, stop: threading.Event, ledger: Ledger) -> None:
    agent, reviewer = (Client(tenant.url, tenant.keys[role], retries=0) for role in ("agent", "reviewer"))
    chance = random.Random(seed)
    while not stop.is_set():
        try:
            one_round(agent, reviewer, chance, ledger)
            ledger.outcomes["rounds"] += 1
        except MemoryAdminError as error:
            ledger.outcomes["unavailable" if isinstance(error, Unavailable) else str(error)] += 1
            time.sleep(0.3)


def kill_one(server: Server, chance: random.Random) -> None:
    """Any of its own children: the web server, its request handler, the worker or the scheduler."""
    listing = subprocess.check_output(["ps", "-o", "pid=,args=", "--sid", str(server.process.pid)], text=True)
    children = [line.split(maxsplit=1) for line in listing.splitlines()]
    victims = [int(pid) for pid, command in children if "supervisor" not in command and "tracker import" not in command]
    with suppress(ProcessLookupError, IndexError):  # it has just ended, or none has been started again yet
        os.kill(chance.choice(victims), signal.SIGKILL)


def losses(tenant: ServedTenant, ledger: Ledger) -> dict[str, int]:
    admin = Client(tenant.url, tenant.keys["admin"])
    stored = {memory["id"]: memory["status"] for memory in admin.memories()}
    events: list[dict[str, Any]] = []
    while page := admin.request("GET", f"/audit?limit=200&after_seq={len(events)}")["items"]:
        events += page
    recorded = {event["target"] for event in events if event["action"] == "memory.written"}
    return {
        "Acknowledged writes or decisions lost": sum(
            stored.get(key) not in may_be for key, may_be in ledger.statuses.items()
        ),
        "Memories with no audit event": len(set(stored) - recorded),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--kills", type=int, default=100)
    options = parser.parse_args()
    ledger, stop, chance, sizes = Ledger(), threading.Event(), random.Random(0), []
    with serving() as (server, tenant), ThreadPoolExecutor(options.clients) as pool:
        clients = [pool.submit(keep_calling, tenant, seed, stop, ledger) for seed in range(options.clients)]
        try:
            for _ in range(steps := options.kills or 4):
                time.sleep(options.seconds / steps * chance.uniform(0.5, 1.5))
                sizes.append(megabytes(server))
                if options.kills:
                    kill_one(server, chance)
        finally:
            stop.set()
        for client in clients:
            client.result()
        time.sleep(3)
        wait_until(server.is_healthy)
        tenant.wait_for_jobs()
        lost = losses(tenant, ledger)
        rows = [*ledger.outcomes.items(), *lost.items(), ("Recall", Timing.of(ledger.recall_times))]
        rows.append(("Memory, MB", ", ".join(f"{size:.0f}" for size in sizes[:: max(len(sizes) // 4, 1)])))
        rows.append(("Chain", server.run("audit", "verify", "--tenant", tenant.slug).stdout.strip()))
    print_table((f"{options.clients} clients, {options.kills} kills", ""), rows)
    if any(lost.values()) or set(ledger.outcomes) - {"rounds", *(["unavailable"] if options.kills else [])}:
        raise SystemExit("Failed.")


if __name__ == "__main__":
    main()
