"""Keeping subcommands running, and stopping them together."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from typing import NoReturn

_SUPERVISED = "MEMORY_ADMIN_SUPERVISED"
_FEW_HEAPS = {"MALLOC_ARENA_MAX": "2"}  # glibc would make eight for each core, and each keeps what it once needed
_SECONDS_TO_STOP = 8
_SECONDS_BETWEEN_STARTS = 5  # or a child that cannot start takes a whole core


def become_supervisor(commands: list[list[str]]) -> NoReturn:
    """Replace this process with a small one, so that it does not hold Django and the models for nothing."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, json.dumps(commands)])


def _supervise(commands: list[list[str]]) -> None:
    """Until Ctrl-C or SIGTERM. A child that ends is started again."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    children = [_start(arguments) for arguments in commands]
    started = [time.monotonic() for _ in commands]
    while not stopping.wait(0.5):
        for index, child in enumerate(children):
            if child.poll() is not None and time.monotonic() - started[index] > _SECONDS_BETWEEN_STARTS:
                print(f"The {commands[index][0]} process ended ({child.returncode}); restarting it.", file=sys.stderr)
                children[index], started[index] = _start(commands[index]), time.monotonic()
    _stop(children)


def _start(arguments: list[str]) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", "memory_admin", *arguments]
    environment = _FEW_HEAPS | os.environ | {_SUPERVISED: "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=environment)


def _stop(children: "list[subprocess.Popen[bytes]]") -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _SECONDS_TO_STOP
    for child in children:
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.kill()  # safe: an unfinished job is claimed again
            child.wait()


def stop_with_supervisor() -> bool:
    """End when the supervisor does, even if it was killed, which closes our standard input. False if there is none."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if supervised := bool(os.environ.pop(_SUPERVISED, None)):
        threading.Thread(target=watch, daemon=True).start()
    return supervised


def stop_with_parent() -> None:
    """In one of the web server's own processes, which would otherwise outlive it and keep its port."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


if __name__ == "__main__":
    _supervise(json.loads(sys.argv[1]))
