"""What the benchmarks share: a throw-away installation, timing and tables."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tests.server import ServedTenant, Server


@contextmanager
def installation() -> Iterator[str]:
    """An empty data folder, opened in this process. Import models only inside the block."""
    with tempfile.TemporaryDirectory(prefix="memory-admin-bench-") as home:
        os.environ["MEMORY_ADMIN_HOME"] = home
        from memory_admin.startup import open_database

        open_database()
        yield home


class Timing(NamedTuple):
    median: float  # milliseconds
    p95: float

    @classmethod
    def of(cls, milliseconds: Sequence[float]) -> "Timing":
        return cls(statistics.median(milliseconds), sorted(milliseconds)[int(len(milliseconds) * 0.95)])

    def __str__(self) -> str:
        return f"{self.median:.1f} ms (p95 {self.p95:.1f})"


def milliseconds(call: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    taken = []
    for each in inputs:
        start = time.perf_counter()
        call(each)
        taken.append((time.perf_counter() - start) * 1000)
    return taken


def timed(call: Callable[[Any], object], inputs: Iterable[Any]) -> Timing:
    return Timing.of(milliseconds(call, inputs))


def seconds(call: Callable[[], object]) -> float:
    return milliseconds(lambda _: call(), [None])[0] / 1000


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


@contextmanager
def serving(**environment: str) -> Iterator[tuple[Server, ServedTenant]]:
    """A real `memory-admin serve` with default settings, on DATABASE_URL and REDIS_URL if set, and a tenant."""
    environment = {name: os.environ.get(name, "") for name in ("DATABASE_URL", "REDIS_URL")} | environment
    with (
        tempfile.TemporaryDirectory(prefix="memory-admin-bench-") as folder,
        Server(Path(folder, "home"), **environment) as server,
    ):
        yield server, server.new_tenant()


def megabytes(server: Server) -> float:
    """Resident memory of `serve` and all its children."""
    sizes = subprocess.check_output(["ps", "-o", "rss=", "--sid", str(server.process.pid)], text=True)
    return sum(map(int, sizes.split())) / 1024
