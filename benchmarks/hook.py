"""Times the Claude Code hook's whole process on a prompt, with a server that answers, hangs or is down.

python -m benchmarks.hook
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memory_admin.client import Client
from tests.server import Server

RUNS = 20
COMMAND = [str(Path(sys.executable).with_name("memory-admin")), "hook", "claude-code", "--scope", "user:ana"]
EVENT = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "What should I have for dinner?"}


def measure(label: str, url: str, key: str, home: str) -> None:
    environment = os.environ | {"MEMORY_ADMIN_URL": url, "MEMORY_ADMIN_KEY": key, "MEMORY_ADMIN_HOME": home}
    times, answered = [], 0
    for _ in range(RUNS):
        started = time.perf_counter()
        done = subprocess.run(COMMAND, input=json.dumps(EVENT), env=environment, capture_output=True, text=True)
        times.append((time.perf_counter() - started) * 1000)
        answered += "sushi" in done.stdout
    print(f"{label}: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms, context in {answered}/{RUNS}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder, "home")) as server:
            tenant = server.new_tenant()
            key = tenant.keys["agent"]
            Client(server.url, key).remember("I like sushi", "user:ana")
            tenant.wait_for_jobs()
            measure("answering", server.url, key, folder)
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            measure("down", url, key, folder)
            silent.listen(RUNS)
            measure("hanging", url, key, folder)


if __name__ == "__main__":
    main()
