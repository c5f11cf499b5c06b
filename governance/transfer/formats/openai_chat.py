"""Conversations as OpenAI's chat messages, one a line. It is also the shape of a `POST /retain` body."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time
from governance.transfer.formats.records import Record, convert, message, owner_scope, present, snake_keys, transcript

EPISODE_KEYS = ("episode", "conversation_id", "thread_id", "session_id")


@dataclass(frozen=True)
class Turn:
    episode: str
    scope: str | None
    message: dict[str, Any] | None


def recognises(keys: set[str]) -> bool:
    return "messages.role" in keys or {"role", "content"} <= keys


def read(file: SourceFile) -> Iterator[Record]:
    items = read_items(file)
    first = next(items, None)
    if first and isinstance(first.value, dict) and "role" in first.value and "messages" not in first.value:
        return _bare_messages(file)
    return convert(read_items(file), _records)


def _records(item: Item) -> Iterator[Record]:
    row = _fields(item.value)
    shared = present({"episode": _episode(row), "scope": _scope(row)})
    began = present({"created_at": row.get("created_at")})
    return _conversations(item.where, [_turn(began | _fields(each) | shared) for each in item.value["messages"]])


def _bare_messages(file: SourceFile) -> Iterator[Record]:
    """Each record is a message, and those of several conversations may alternate."""
    turns = []

    def collect(item: Item) -> list[Record]:
        turns.append(_turn(_fields(item.value)))
        return []

    yield from convert(read_items(file), collect)
    yield from _conversations("the file", turns)


def _conversations(where: str, turns: Sequence[Turn]) -> Iterator[Record]:
    """One for each id and owner. A reply seldom names an owner, and goes with the turn that it answers."""
    users = {turn.scope for turn in turns if turn.message and turn.message["role"] == "user"} - {None}
    if users:  # a log may give the bot an id too
        turns = [turn if turn.scope in users else replace(turn, scope=None) for turn in turns]
    named = {(turn.episode, turn.scope) for turn in turns if turn.scope}
    counts = Counter(episode for episode, _ in named)
    sole_owners = {episode: scope for episode, scope in named if counts[episode] == 1}
    # Before anyone has spoken, a greeting goes with the first owner.
    latest: dict[str, str | None] = {turn.episode: turn.scope for turn in reversed(turns) if turn.scope}
    grouped: dict[tuple[str, str | None], list[dict[str, Any]]] = defaultdict(list)
    episode = ""
    for turn in turns:
        if not turn.message:
            continue
        if turn.scope or turn.message["role"] == "user":
            episode = turn.episode
            latest[episode] = turn.scope or (sole_owners.get(episode) if episode else None)
        else:
            episode = turn.episode or episode
        grouped[episode, latest.get(episode)].append(turn.message)
    for (episode, scope), messages in (grouped or {("", None): []}).items():
        yield from transcript(where, episode, messages, scope)


def _fields(row: dict[str, Any]) -> dict[str, Any]:
    """OpenAI has no fields for these ids, so logs often keep them in `metadata`."""
    metadata = snake_keys(row["metadata"]) if isinstance(row.get("metadata"), dict) else {}
    return {name: metadata.get(name) for name in ("user_id", *EPISODE_KEYS)} | present(snake_keys(row))


def _episode(row: dict[str, Any]) -> str:
    return next((str(row[name]) for name in EPISODE_KEYS if row.get(name) not in (None, "")), "")


def _scope(row: dict[str, Any]) -> str | None:
    user = row["user"].get("id") if isinstance(row.get("user"), dict) else row.get("user")
    return str(row.get("scope") or "") or owner_scope(user=row.get("user_id")) or owner_scope(user=user)


def _turn(row: dict[str, Any]) -> Turn:
    at = parse_time(row.get("at") or row.get("timestamp") or row.get("created_at"), "The time of a message")
    return Turn(_episode(row), _scope(row), message(row.get("role"), row.get("content"), at, row.get("name")))
