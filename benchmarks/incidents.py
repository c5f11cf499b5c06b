"""How long a large incident takes, and how long it keeps other writers waiting.

python -m benchmarks.incidents [--memories 100000] [--matched 10000]
"""

import argparse
import threading
import time
from collections.abc import Callable
from typing import Any

from benchmarks.harness import installation, milliseconds, print_table


def beside_a_writer(principal: Any, call: Callable[[], Any]) -> tuple[Any, list[str]]:
    """Its result; and its time, its processor time and the longest that an audit event took to store meanwhile."""
    from django.db import connection

    from governance.audit.record import record

    done, waits = threading.Event(), [0.0]

    def write() -> None:
        while not done.wait(0.02):
            waits.extend(milliseconds(lambda _: record(principal, "memory.viewed", principal.tenant_id), [None]))
        connection.close()

    writer = threading.Thread(target=write)
    writer.start()
    started = time.perf_counter(), time.thread_time()
    try:
        result = call()
        wall, processor = time.perf_counter() - started[0], time.thread_time() - started[1]
    finally:
        done.set()
        writer.join()
    return result, [f"{wall:.2f} s", f"{processor:.2f} s", f"{max(waits):.0f} ms"]


def measure(cast: Any, matched: int) -> None:
    from governance.models import Evidence
    from tests.cast import ok

    writes = Evidence.objects.filter(tenant=cast.tenant).order_by("-created_at")
    body = {"match": {"since": writes[matched - 1].created_at}, "reason": "A key leaked", "kind": "harmful"}
    reviewer, rows = cast.reviewer, []

    def step(name: str, call: Callable[[], Any]) -> Any:
        response, figures = beside_a_writer(cast.operator, call)
        rows.append([name, *figures])
        return ok(response)

    step("Dry run", lambda: reviewer.post("/incidents", body | {"dry_run": True}))
    incident = step("Suppress", lambda: reviewer.post("/incidents", body))
    step("Report", lambda: reviewer.get(f"/incidents/{incident['id']}"))
    step("Undo", lambda: reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "It had not"}))
    print(f"{len(incident['memory_ids']):,} memories, returned by {len(incident['recall_ids']):,} recalls\n")
    print_table(["Step", "Time", "Processor time", "Longest wait of another writer"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--matched", type=int, default=10_000)
    options = parser.parse_args()
    with installation():
        from django.conf import settings

        from tests.cast import Cast
        from tests.crowd import fill

        settings.ALLOWED_HOSTS.append("testserver")
        cast = Cast("bench")
        fill(cast.agent.principal, memories=options.memories, open_cases=options.memories // 10)
        measure(cast, options.matched)


if __name__ == "__main__":
    main()
