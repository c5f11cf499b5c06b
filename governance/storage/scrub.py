"""Removing the bytes of deleted rows from the database's own files."""

import subprocess
import sys

from django.db import connection
from filelock import FileLock

from governance.errors import Unavailable
from governance.storage import slack


def scrub() -> bool:
    """False where those files are out of our reach: on a database server, or inside a transaction."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    scrub_file(connection.settings_dict["NAME"])
    return True


def scrub_file(path: str) -> None:
    with FileLock(f"{path}.scrub.lock"):  # two at once would wait for each other's reads
        done = subprocess.run([sys.executable, "-I", slack.__file__, path], capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(done.stderr.strip().rpartition("\n")[2] or "The scrub was interrupted.")
