"""Keeping subcommands running, and stopping them together."""

import os
import signal
import subprocess
import sys
import threading
import time

import click

_SUPERVISED = "MEMORY_ADMIN_SUPERVISED"
_SECONDS_TO_STOP = 8


def supervise(commands: list[list[str]]) -> None:
    """Until Ctrl-C or SIGTERM. A child that ends is started again."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    children = [_start(arguments) for arguments in commands]
    while not stopping.wait(1):
        for index, child in enumerate(children):
            if child.poll() is not None:
                click.echo(f"The {commands[index][0]} process ended ({child.returncode}); restarting it.", err=True)
                children[index] = _start(commands[index])
    _stop(children)


def _start(arguments: list[str]) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", "memory_admin", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=os.environ | {_SUPERVISED: "1"})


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


def stop_with_supervisor() -> None:
    """In a child: end when the supervisor does, even if that was killed. Its end closes our standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, daemon=True).start()
