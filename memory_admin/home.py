"""The data folder, and the secrets kept in it."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    named = os.environ.get("MEMORY_ADMIN_HOME")
    path = Path(named).expanduser().resolve() if named else user_data_path("memory-admin")
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def folder(name: str) -> Path:
    path = home() / name
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, content: bytes) -> None:
    """Replace a file whole and durably, readable by its owner alone."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def secret(name: str, generate: Callable[[], bytes] = lambda: secrets.token_hex(32).encode()) -> bytes:
    """A key file's content, generated on first use."""
    path = folder("keys") / name
    if not path.exists():
        from filelock import FileLock  # slow to import, and the hook needs this module

        with FileLock(home() / "keys.lock"):
            if not path.exists():
                write_private(path, generate())
    return path.read_bytes()
