"""How fast the console is in a large tenant.

    python -m benchmarks.console [--memories 100000] [--cases 10000] [--rounds 40] [--only TEXT]

Requests go through Django's whole stack, in this process, on the default database. Exits 1 if a target is missed.
"""

import argparse
import gc
import math
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.harness import Timing, installation, print_table

PAGE_MS, DECISION_MS = 100, 50
_VARIANTS = {
    "case-list": ["queue=poison", "source=web", "only=overdue", "status=decided", "page=200"],
    "memory-list": ["status=quarantined", "source=web", "held=1", "q=tents", "page=200"],
    "recall-list": ["q=nobody", "answered=no"],
    "feedback-list": ["outcome=stale"],
    "incident-create": ["source=web"],
}
_WHOLE_PREVIEW = "/incidents/new/?source=web&whole=1"
_DECISIONS = [
    ("poison", "reject"),
    ("poison", "approve"),
    ("approval", "approve"),
    ("conflict", "keep_newer"),
    ("duplicate", "merge"),
    ("feedback", "suppress"),
]


def pages(world: Any, crowd: Any) -> Iterator[tuple[str, Callable[[], str]]]:
    """Every page that answers GET, and a way to draw a URL of it: of a random row, where the crowd has such rows."""
    from governance.models import AuditEvent, Entity, Fact, Feedback, Scope
    from tests.console.every_page import page_names, url_of

    many = {
        "memory_id": crowd.memory_ids,
        "episode_id": crowd.episode_ids,
        "recall_id": crowd.recall_ids,
        "case_id": [case_id for case_id, _ in crowd.open_cases],
    }
    models: dict[str, Any] = {"entity": Entity, "fact": Fact, "feedback": Feedback, "scope": Scope, "event": AuditEvent}
    for noun, model in models.items():
        many[f"{noun}_id"] = list(model.objects.filter(tenant=world.cast.tenant).values_list("pk", flat=True)[:1000])

    def url(name: str, query: str) -> str:
        drawn = url_of(name, world.ids | {each: random.choice(ids) for each, ids in many.items()})
        return f"{drawn.partition('?')[0]}?{query}" if query else drawn

    for name in page_names():
        for query in ["", *_VARIANTS.get(name, ())]:
            yield f"{name} {query}".strip(), partial(url, name, query)


def measure(call: Callable[[], None], rounds: int) -> tuple[Timing, Timing]:
    """Wall-clock and processor time, after one call to warm up."""
    call()
    wall, processor = [], []
    for _ in range(rounds):
        started = time.perf_counter(), time.thread_time()
        call()
        wall.append((time.perf_counter() - started[0]) * 1000)
        processor.append((time.thread_time() - started[1]) * 1000)
    return Timing.of(wall), Timing.of(processor)


def reading(client: Any, url: Callable[[], str]) -> Callable[[], None]:
    def read() -> None:
        response = client.get(url())
        assert response.status_code in (200, 302), response.status_code

    return read


def deciding(client: Any, queue: str, action: str) -> Callable[[], None]:
    """Post a decision and load the case that it leads to, as the browser does."""
    at = client.get(f"/queues/next/?queue={queue}").url

    def decide() -> None:
        nonlocal at
        at = client.post(at, {"action": action}).url
        assert "decided=" in at
        assert client.get(at).status_code == 200

    return decide


def run(options: argparse.Namespace) -> bool:
    from django.conf import settings

    from tests.crowd import fill
    from tests.isolation.world import World

    settings.ALLOWED_HOSTS.append("testserver")
    random.seed(0)
    world = World("bench", "sample")  # a row of every kind
    crowd = fill(world.cast.agent.principal, memories=options.memories, open_cases=options.cases)
    client = world.consoles["admin"]
    found = list(pages(world, crowd))
    gc.freeze()  # as the server does when it has started
    rows: list[tuple[str, float, Timing, Timing]] = [
        (name, PAGE_MS, *measure(reading(client, url), options.rounds)) for name, url in found if options.only in name
    ]
    if options.only in _WHOLE_PREVIEW:  # no page, but the exact counts that follow one; they grow with the match
        rows.append((_WHOLE_PREVIEW, math.inf, *measure(reading(client, lambda: _WHOLE_PREVIEW), options.rounds)))
    for queue, action in _DECISIONS:
        if options.only in (name := f"{action} in {queue}, and the next case"):
            rows.append((name, DECISION_MS, *measure(deciding(client, queue, action), options.rounds)))
    print_table(["Request", "Target (ms)", "Time", "Processor time"], rows)
    return all(wall.p95 < target for _, target, wall, _ in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--only", default="", help="time only the requests whose name contains this")
    options = parser.parse_args()
    with installation():
        sys.exit(0 if run(options) else 1)


if __name__ == "__main__":
    main()
