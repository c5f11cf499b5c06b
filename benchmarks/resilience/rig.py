"""A real `serve` with a disk, database server, Redis and language model of its own."""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.server import ROOT, Server, free_port

DATABASES = ("sqlite", "postgresql")


class Services:
    """PostgreSQL and Redis."""

    def __init__(self, data: Path) -> None:
        self.data = data
        ports = {"SERVICES_POSTGRES_PORT": str(free_port()), "SERVICES_REDIS_PORT": str(free_port())}
        self._environment = os.environ | ports | {"SERVICES_DATA": str(data)}
        exported = dict(line.removeprefix("export SERVICES_").split("=") for line in self.call("start").splitlines())
        self.urls = {name: exported[name] for name in ("DATABASE_URL", "REDIS_URL")}

    def call(self, *arguments: str, check: bool = True) -> str:
        command = [str(ROOT / ".ci/services"), *arguments]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=check).stdout

    def pid(self, name: str) -> int:
        path = self.data / {"postgres": "postgres/postmaster.pid", "redis": "redis.pid"}[name]
        return int(path.read_text().split()[0])


@dataclass
class Rig:
    disk: Path  # holds the data folder and the database server's files
    server: Server
    services: Services | None


@contextmanager
def rig(database: str, *, disk_megabytes: int = 0, **environment: str) -> Iterator[Rig]:
    """`serve` is not started yet. A disk of a given size is a tmpfs, which takes root."""
    with ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="memory-admin-rig-")))
        folder.chmod(0o755)  # PostgreSQL may run as another user
        (disk := folder / "disk").mkdir()
        if disk_megabytes:
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={disk_megabytes}m", "tmpfs", disk], check=True)
            undo.callback(subprocess.run, ["umount", "--lazy", disk])
        services = Services(disk / "services") if database == "postgresql" else None
        if services:
            undo.callback(services.call, "stop")
        urls = services.urls if services else {"DATABASE_URL": "", "REDIS_URL": ""}
        server = Server(disk / "home", **urls, **environment)
        server.log = folder / "serve.log"
        server.log.touch()
        try:
            yield Rig(disk, server, services)
        finally:
            _summarise(server.log)


def _summarise(log: Path) -> None:
    """To standard error: what the server said most often."""
    lines = Counter(re.sub(r'"(time|request_id)":"[^"]*",|\w{8}-[\w-]{27}', "", line) for line in log.open())
    for line, number in lines.most_common(12):
        print(f"{number:6} {line[:200].rstrip()}", file=sys.stderr)
