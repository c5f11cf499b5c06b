"""These tests use each real client library against the running server."""

import json
import os
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memory_admin.client import Client
from tests.server import ROOT


@pytest.fixture(scope="session")
def served(server):
    """One tenant for all of these tests, since each keeps to scopes of its own."""
    return server.new_tenant()


@pytest.fixture(scope="session")
def narrow_key(server, served):
    grants = ("--read", "user:narrow", "--write", "user:narrow")
    return server.run("key", "create", "--tenant", served.slug, "--role", "agent", *grants).stdout.strip()


@pytest.fixture
def client(served):
    with Client(served.url, served.keys["agent"]) as client:
        yield client


@pytest.fixture
def user():
    return "u" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(8))


@pytest.fixture
def scope(user):
    return f"user:{user}"


@pytest.fixture
def agent_environment(served, monkeypatch):
    monkeypatch.setenv("MEMORY_ADMIN_URL", served.url)
    monkeypatch.setenv("MEMORY_ADMIN_KEY", served.keys["agent"])


@pytest.fixture(scope="session")
def mem0_library(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEM0_TELEMETRY", "false")
        patch.setenv("MEM0_DIR", str(tmp_path_factory.mktemp("mem0")))
        import mem0

        yield mem0


@pytest.fixture
def mem0(mem0_library, served):
    return mem0_library.MemoryClient(api_key=served.keys["agent"], host=served.url)


@pytest.fixture
def hook(agent_environment, tmp_path):
    """Runs the hook as Claude Code does, with time to spare for a busy machine."""

    def run(event, *arguments, session="one", **fields):
        given = {"hook_event_name": event, "session_id": session, "cwd": str(tmp_path), **fields}
        done = subprocess.run(
            [sys.executable, "-m", "memory_admin", "hook", "claude-code", "--timeout", "60", *arguments],
            input=json.dumps(given),
            env=os.environ | {"MEMORY_ADMIN_HOME": str(tmp_path / "home")},
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0
        return json.loads(done.stdout or "{}"), done.stderr

    return run


@pytest.fixture
def stand_in():
    """A server that stands in for a faulty one. `answer(request, body)` gives a status and body, or None to hang up."""

    @contextmanager
    def serving(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                reply = answer(self, self.rfile.read(int(self.headers["Content-Length"])))
                if reply:
                    self.send_response(reply[0])
                    self.end_headers()
                    self.wfile.write(reply[1])

            def log_message(self, *arguments):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
            threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
            yield f"http://127.0.0.1:{listener.server_port}"
            listener.shutdown()

    return serving


@pytest.fixture
def dead_url():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session")
def outsider(server):
    """Another tenant's admin key."""
    return server.new_tenant().keys["admin"]
