"""The embedded Celery broker: Kombu's folder transport, made safe for a reader that is polling it."""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

_MOST_WAITING = 32  # all say the same, and would pile up at one a second while no worker runs


class Channel(filesystem.Channel):
    """Kombu's own writes a message in place, so a worker can read half of one and stop. These rename it."""

    def _folder(self, queue: str) -> Path:
        folder = Path(self.data_folder_in, queue)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        folder = self._folder(queue)
        if len(list(folder.glob("*.message"))) >= _MOST_WAITING:
            return
        draft = folder / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(".message"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(self._folder(queue).glob("*.message")):
            try:
                taken = message.rename(message.with_suffix(f".{os.getpid()}"))
                text = taken.read_text()
                taken.unlink()
                return loads(text)
            except (FileNotFoundError, ValueError):
                continue  # another worker took it, or a power cut emptied it
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
