"""Erasing from a SQLite file of about 1 GB, while another tenant writes and recalls."""

import argparse
import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.harness import Timing, milliseconds, print_table, seconds, serving
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.scale import multiply
from benchmarks.workload import batches, distinct_writes
from memory_admin.client import Client
from tests.server import ServedTenant, Server, wait_until

WRITTEN = 5_000
_LONGEST_WAIT = 1_800
_orders = itertools.count()


def fill(server: Server, tenant: ServedTenant, data: Path) -> None:
    client = Client(tenant.url, tenant.keys["agent"], timeout=120)
    for batch in batches(distinct_writes(data, "user:big", WRITTEN, seed=3), 500):
        client.remember_many(batch)
    tenant.wait_for_jobs(_LONGEST_WAIT)
    server.stop()
    multiply(server.home / "memory-admin.sqlite3")
    server.start()


def beside(bystander: ServedTenant, work: Callable[[], object]) -> tuple[str, Timing, str]:
    """How long the work took, and how the bystander's requests fared meanwhile. One that fails ends the run."""

    def ask(order: int) -> None:
        write = ("/memories", {"text": f"Order {order} has shipped", "scope": "user:shop", "type": "episodic"})
        path, body = write if order % 2 else ("/recall", {"query": "Has it shipped?", "scopes": ["user:shop"]})
        api.post(path, json=body).raise_for_status()

    with bystander.api() as api, ThreadPoolExecutor() as pool:
        working = pool.submit(seconds, work)
        taken = milliseconds(ask, itertools.takewhile(lambda _: not working.done(), _orders))
    return f"{working.result():.1f} s", Timing.of(taken), f"{max(taken):,.0f} ms"


def measure(server: Server, tenant: ServedTenant) -> None:
    admin, bystander = tenant.api("admin"), server.new_tenant()

    def erase(**subject: Any) -> None:
        erasure = admin.post("/erasures", json={"reason": "Asked", **subject}).raise_for_status().json()
        wait_until(lambda: admin.get(f"/erasures/{erasure['id']}").json()["receipt"], _LONGEST_WAIT)

    first, second = admin.get("/memories", params={"status": "active", "limit": 2}).json()["items"]
    cases = {
        "Nothing": lambda: time.sleep(5),
        "A memory, the file's first erasure": lambda: erase(memory_id=first["id"]),
        "Another memory": lambda: erase(memory_id=second["id"]),
        f"A scope of {WRITTEN:,}": lambda: erase(scope="user:50"),
        "A person, by a name that is looked for in every memory": lambda: erase(names=["Zed Okoro"]),
    }
    size = (server.home / "memory-admin.sqlite3").stat().st_size
    header = (f"Erased from {size / 1e9:.2f} GB", "Until the receipt", "Another tenant's requests", "Their slowest")
    print_table(header, ((name, *beside(bystander, work)) for name, work in cases.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    with serving(DATABASE_URL="", REDIS_URL="") as (server, tenant):
        fill(server, tenant, parser.parse_args().data)
        measure(server, tenant)


if __name__ == "__main__":
    main()
