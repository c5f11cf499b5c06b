"""How fast the console is in a large tenant.

    python -m benchmarks.console [--memories 100000] [--cases 10000] [--rounds 40] [--only TEXT]

Requests go through Django's whole stack, in this process, on the default database. Exits 1 if a target is missed.
"""

import argparse
import gc
import random
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.harness import Timing, installation, print_table

PAGE_MS, DECISION_MS = 100, 50
_VARIANTS = {
    "case-list": ["queue=poison", "source=web", "only=overdue", "status=decided", "page=200"],
    "memory-list": ["status=quarantined", "source=web", "held=1", "q=tents", "page=200"],
    "feedback-list": ["outcome=stale"],
    "incident-create": ["source=web"],
}
_DECISIONS = [
    ("poison", "reject"),
    ("poison", "approve"),
    ("approval", "approve"),
    ("conflict", "keep_newer"),
    ("duplicate", "merge"),
    ("feedback", "suppress"),
]


def pages(tenant: Any, crowd: Any) -> Iterator[tuple[str, Callable[[], str] | None]]:
    """Every page that answers GET, and a way to draw a URL of it. None where the tenant has no such row."""
    from django.urls import reverse

    from governance.console.routing import PAGES
    from governance.models import ApiKey, AuditEvent, Entity, Fact, Feedback, Membership, Scope

    reverse("home")  # registers the pages
    ids = {
        "memory_id": crowd.memory_ids,
        "episode_id": crowd.episode_ids,
        "recall_id": crowd.recall_ids,
        "case_id": [case_id for case_id, _ in crowd.open_cases],
    }
    models: dict[str, Any] = {
        "entity": Entity,
        "fact": Fact,
        "feedback": Feedback,
        "scope": Scope,
        "key": ApiKey,
        "member": Membership,
        "event": AuditEvent,
    }
    for noun, model in models.items():
        ids[f"{noun}_id"] = list(model.objects.filter(tenant=tenant).values_list("pk", flat=True)[:1000])
    for name, registered in sorted(PAGES.items()):
        needed = list(registered.pattern.pattern.converters)
        if "GET" not in registered.methods or not registered.needs:
            continue
        if not all(ids.get(each) for each in needed):
            yield name, None
            continue
        for query in ["", *_VARIANTS.get(name, ())]:

            def url(name: str = name, needed: list[str] = needed, query: str = query) -> str:
                return f"{reverse(name, kwargs={each: random.choice(ids[each]) for each in needed})}?{query}"

            yield f"{name} {query}".strip(), url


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

    from tests.cast import Cast
    from tests.crowd import fill

    settings.ALLOWED_HOSTS.append("testserver")
    random.seed(0)
    cast = Cast("bench")
    crowd = fill(cast.agent.principal, memories=options.memories, open_cases=options.cases)
    client = cast.console("admin")
    found = list(pages(cast.tenant, crowd))
    gc.freeze()  # as the server does when it has started
    rows = [
        (name, PAGE_MS, *measure(reading(client, url), options.rounds))
        for name, url in found
        if url and options.only in name
    ]
    for queue, action in _DECISIONS:
        if options.only in (name := f"{action} in {queue}, and the next case"):
            rows.append((name, DECISION_MS, *measure(deciding(client, queue, action), options.rounds)))
    print_table(["Request", "Target (ms)", "Time", "Processor time"], rows)
    print("Not timed, for want of a row to show:", ", ".join(name for name, url in found if not url))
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
