"""What each refusal costs, and how the cost of each job grows from a usual size to ten times that.

python -m benchmarks.limits [--only refusals|growth]

Requests go through Django in this process. Times are CPU time, and memory is the rise in resident memory (Linux).
"""

import argparse
import ctypes
import gc
import os
import random
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks.harness import installation, print_table
from benchmarks.transfer import statement

Job = Callable[[], object]

_chance = random.Random(0)
_slugs = (f"t{number}" for number in count())


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:,.0f} ms, {self.megabytes:,.0f} MB"


def _resident(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def cost_of(job: Job) -> Cost:
    gc.collect()
    gc.freeze()  # As the server does, so that a collection does not walk every imported module.
    ctypes.CDLL(None).malloc_trim(0)  # Or what earlier jobs freed would hide this one's needs.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, started = _resident("VmRSS"), time.process_time()
    job()
    return Cost((time.process_time() - started) * 1000, _resident("VmHWM") - before)


def new_cast() -> Any:
    from tests.cast import Cast

    cast = Cast(next(_slugs))
    cast.admin.write(statement(_chance))
    return cast


def refusals() -> Iterator[tuple[str, str, Cost]]:
    from django.test import RequestFactory

    from governance.errors import TooLarge
    from tests.oversized import FILES, MB, REQUESTS
    from tests.transfer.samples import feed_of

    cast = new_cast()

    def send(request: Any, words: str) -> None:
        assert words in cast.admin.client.handler(request.environ).content.decode()

    def read(file_name: str, content: bytes) -> None:
        try:
            for _ in feed_of(content, file_name).records():
                pass
        except TooLarge:
            return
        raise AssertionError(f"{file_name} was not refused")

    factory = RequestFactory(headers={"Authorization": f"Bearer {cast.admin.secret}"})
    for name, (path, build, words) in REQUESTS.items():
        body = orjson.dumps(build(19 * MB))
        request = factory.post(f"/api/v1{path}", body, "application/json")
        yield name, f"{len(body) / MB:.0f} MB", cost_of(partial(send, request, words))
    for name, (file_name, make, _) in FILES.items():
        content = make()
        yield f"file: {name}", f"{len(content) / MB:.0f} MB", cost_of(partial(read, file_name, content))


def prose(characters: int) -> str:
    return " ".join(statement(_chance) for _ in range(characters // 50))[:characters]


def post(cast: Any, path: str, body: dict[str, Any]) -> Job:
    from tests.cast import ok

    return lambda: ok(cast.admin.post(path, body))


def write(size: int) -> Job:
    return post(new_cast(), "/memories", {"text": prose(size), "scope": "user:ana"})


def batch(size: int, cast: Any = None) -> Job:
    items = [{"text": statement(_chance), "scope": "user:ana"} for _ in range(size)]
    return post(cast or new_cast(), "/memories/batch", {"items": items})


def readings(numbers: range) -> dict[str, Any]:
    """Each write ends the one before."""
    items = [
        {
            "text": f"The counter stands at {number}.",
            "scope": "user:ana",
            "observed_at": 1_700_000_000 + number,
            "facts": [{"subject": "counter", "predicate": "is", "object": str(number), "single_valued": True}],
        }
        for number in numbers
    ]
    return {"items": items}


def timeline(size: int) -> Job:
    return post(new_cast(), "/memories/batch", readings(range(size)))


def end_of_timeline(size: int) -> Job:
    cast = new_cast()
    post(cast, "/memories/batch", readings(range(size)))()
    return post(cast, "/memories/batch", readings(range(size, size + 1)))


def retain(size: int) -> Job:
    messages = [{"role": ("user", "assistant")[number % 2], "content": prose(200)} for number in range(size)]
    return post(new_cast(), "/retain", {"scope": "user:ana", "episode": "chat", "messages": messages, "wait": True})


@cache
def stocked(size: int) -> Any:
    cast = new_cast()
    for _ in range(size // 200):
        batch(200, cast)()
    cast.admin.recall("Who likes jazz?")
    return cast


def recall(stored: int = 2000, k: int = 10, characters: int = 50) -> Job:
    return post(stocked(stored), "/recall", {"query": prose(characters), "scopes": ["user:ana"], "k": k})


def listing(stored: int = 2000, limit: int = 50) -> Job:
    return partial(stocked(stored).admin.get, "/memories", limit=limit)


def export(size: int) -> Job:
    admin = stocked(size).admin
    return lambda: sum(map(len, admin.get("/export").streaming_content))


def importing(content: str | bytes) -> Job:
    from tests.transfer.samples import imported

    return partial(imported, new_cast(), content)


GROWTH: list[tuple[str, int, Callable[[int], Job]]] = [
    ("Write, characters", 3200, write),
    ("Write, facts already on its timeline", 100, end_of_timeline),
    ("Batch, writes", 100, batch),
    ("Batch, facts on one timeline", 100, timeline),
    ("Retain, messages", 50, retain),
    ("Recall, memories in the scope", 200, recall),
    ("Recall, `k`", 20, lambda size: recall(k=size)),
    ("Recall, characters of the query", 3200, lambda size: recall(characters=size)),
    ("List, memories in the tenant", 200, listing),
    ("List, `limit`", 20, lambda size: listing(limit=size)),
    ("Import, rows of CSV", 200, lambda size: importing("text\n" + "\n".join(prose(99) for _ in range(size)))),
    ("Export, memories", 200, export),
    ("Import of an export, memories", 200, lambda size: importing(b"".join(stocked(size).admin.get("/export")))),
]


def growth() -> Iterator[tuple[str, str, Cost, Cost, str]]:
    for name, size, prepare in GROWTH:
        prepare(size)()  # Loads the models and caches that this job needs.
        usual, tenfold = cost_of(prepare(size)), cost_of(prepare(size * 10))
        yield name, f"{size:,}", usual, tenfold, f"{tenfold.milliseconds / usual.milliseconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["refusals", "growth"])
    only = parser.parse_args().only
    os.environ["MEMORY_ADMIN_ALLOWED_HOSTS"] = "testserver"
    with installation():
        if only != "growth":
            print_table(["Past the limit on", "Input", "Refusal"], refusals())
        if only != "refusals":
            print_table(["Job, and what grows", "Usual size", "Cost", "At ten times", "Time ratio"], growth())


if __name__ == "__main__":
    main()
