"""A real `memory-admin serve`, on a data folder of its own."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.services import database_for, redis_for

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return result


@dataclass
class ServedTenant:
    url: str
    slug: str
    keys: dict  # by role
    emails: dict  # by role; the password is tests.cast.PASSWORD

    def api(self, role="agent"):
        headers = {"Authorization": f"Bearer {self.keys[role]}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)

    def wait_for_jobs(self, seconds=90):
        with self.api() as api:
            wait_until(lambda: api.get("/status").json()["pending_jobs"] == 0, seconds)


class Server:
    """Its database and Redis go with its home. A test of SQLite's own files passes DATABASE_URL=""."""

    def __init__(self, home, **environment):
        self.home, self.port = Path(home), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home.with_name(f"{self.home.name}.log")
        self.env = os.environ | {"MEMORY_ADMIN_HOME": str(home)} | environment
        for name, own in (("DATABASE_URL", database_for), ("REDIS_URL", redis_for)):
            if name not in environment:
                self.env[name] = own(self.home)
        self.env.pop("DJANGO_SETTINGS_MODULE", None)
        self.process = None

    def run(self, *arguments, module="memory_admin", check=True, **options):
        """A `memory-admin` command on this server's data."""
        command = [sys.executable, "-m", module, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=ROOT, capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "memory_admin", *arguments]
            return subprocess.Popen(command, env=self.env, cwd=ROOT, stdout=log, stderr=log, start_new_session=True)

    def start(self, command="serve"):
        self.process = self.spawn(command, "--port", str(self.port))
        try:
            wait_until(self.is_healthy)
        except BaseException:
            self.process.kill()
            raise
        return self

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"{self.url}/healthz", verify=False).status_code == 200
        except httpx.TransportError:
            return False

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.wait(30)

    def __enter__(self):
        return self if self.process and self.process.poll() is None else self.start()

    def __exit__(self, *error):
        self.stop()

    def new_tenant(self):
        slug = f"t{secrets.token_hex(4)}"
        return ServedTenant(self.url, slug, **json.loads(self.run(slug, module="tests.provision").stdout))
