"""Conversations as OpenAI's chat messages, one a line. It is also the shape of a `POST /retain` body."""

from collections.abc import Iterator
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time
from governance.transfer.formats.records import Record, convert, message, owner_scope, transcript


def recognises(keys: set[str]) -> bool:
    return "messages.role" in keys or {"role", "content"} <= keys


def read(file: SourceFile) -> Iterator[Record]:
    items = read_items(file)
    first = next(items, None)
    if first and isinstance(first.value, dict) and "role" in first.value and "messages" not in first.value:
        return _bare_messages(file)
    return convert(read_items(file), _records)


def _records(item: Item) -> Iterator[Record]:
    row = item.value
    episode = str(row.get("episode") or row.get("conversation_id") or "")
    scope = row.get("scope") or owner_scope(user=row.get("user_id"))
    return transcript(item.where, episode, map(_message, row["messages"]), scope)


def _bare_messages(file: SourceFile) -> Iterator[Record]:
    """The file is one conversation, and each record a message."""
    messages = []

    def collect(item: Item) -> list[Record]:
        messages.append(_message(item.value))
        return []

    yield from convert(read_items(file), collect)
    yield from transcript("the file", "", messages)


def _message(turn: dict[str, Any]) -> dict[str, Any] | None:
    at = parse_time(turn.get("at") or turn.get("timestamp") or turn.get("created_at"), "The time of a message")
    return message(turn.get("role"), turn.get("content"), at, turn.get("name"))
