"""Reading what is new in a session's transcript."""

import hashlib
import io
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from memory_admin.client.shapes import Message
from memory_admin.client.turns import exchange, text_of
from memory_admin.home import folder

# The most turns sent at once, which only a long session resumed with the hook newly on will reach.
MAX_TURNS = 100
NOT_SAID_BY_ANYONE = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
# Claude Code files command output, reminders and recalled memories under the user's role.
INJECTED = re.compile(
    r"<(system-reminder|recalled_memories|task-notification|user-prompt-submit-hook"
    r"|(?:local-command|command|bash)-[a-z]+|ide_[a-z_]+)>.*?(?:</\1>|\Z)"
    r"|\[Request interrupted by user[a-z ]*\]",
    re.DOTALL,
)


@dataclass
class Bookmark:
    """How far a session has been retained. It moves only when the server has answered, so an outage loses nothing."""

    session_id: str
    offset: int = 0
    unreported_job: str | None = None

    @classmethod
    def load(cls, session_id: str) -> Self:
        try:
            return cls(**json.loads(_bookmark_file(session_id).read_bytes()))
        except (FileNotFoundError, ValueError):
            return cls(session_id)

    def save(self) -> None:
        _bookmark_file(self.session_id).write_text(json.dumps(asdict(self)))


def read_turns(transcript: Path, offset: int, last_reply: str | None) -> tuple[list[Message], int]:
    """Each prompt after `offset` with the final reply to it, and the offset to read from next time."""
    prompts: list[str] = []
    replies: list[str] = []
    # A session that is not being saved has no transcript.
    with transcript.open("rb") if transcript.exists() else io.BytesIO() as lines:
        if offset > lines.seek(0, io.SEEK_END):
            offset = 0  # It has been rewritten.
        lines.seek(offset)
        for line in lines:
            try:
                role, text = _speech(line)
            except (ValueError, KeyError, TypeError, AttributeError):
                if not line.endswith(b"\n"):
                    break  # Still being written.
                role, text = "", ""
            offset += len(line)
            if role == "user" and text:
                prompts.append(text)
                replies.append("")
            elif role == "assistant" and text and replies:
                replies[-1] = text
    turns = list(zip(prompts, replies, strict=True))[-MAX_TURNS:]
    if last_reply:  # The transcript can lag behind the event.
        turns[-1:] = [(prompts[-1] if prompts else "", last_reply)]
    exchanges = (exchange([Message(role="user", content=prompt)], reply) for prompt, reply in turns)
    return [message for messages in exchanges for message in messages], offset


def _speech(line: bytes) -> tuple[str, str]:
    entry = json.loads(line)
    if entry["type"] not in ("user", "assistant") or any(entry.get(flag) for flag in NOT_SAID_BY_ANYONE):
        return "", ""
    return entry["type"], INJECTED.sub("", text_of(entry["message"]["content"])).strip()


def _bookmark_file(session_id: str) -> Path:
    return folder("claude-code") / hashlib.sha256(session_id.encode()).hexdigest()
