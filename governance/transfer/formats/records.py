"""What a reader yields, and the steps that readers share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from governance.errors import Invalid
from governance.files.json_items import NOT_AN_OBJECT, Item
from governance.files.values import snake_case, tidy

MESSAGES_PER_PART = 200
CHARACTERS_PER_PART = 500_000
ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
ROLES |= {"tool": "tool", "function": "tool"}

_snake_key = lru_cache(maxsize=256)(snake_case)  # Every record repeats the same few.


@dataclass(frozen=True)
class Origin:
    """What a record's own store knows it by, which stays the same from one export to the next."""

    key: str
    is_versioned: bool  # Whether the key is sure enough that another text under it is an edit, made when observed.


@dataclass(frozen=True)
class MemoryRecord:
    """`fields` are those of a write. With no scope among them, the import's own applies."""

    where: str
    fields: dict[str, Any]
    origin: Origin | None = None


@dataclass(frozen=True)
class Transcript:
    """A conversation, or the next part of a long one. `episode` is empty where the file gives no id."""

    where: str
    episode: str
    messages: list[dict[str, Any]]
    scope: str | None = None


@dataclass(frozen=True)
class Skip:
    where: str
    why: str


@dataclass(frozen=True)
class Notice:
    """Something about the whole file that the person importing it should know."""

    where: str
    text: str


@dataclass(frozen=True)
class Exported:
    """A line of Memory Admin's own export."""

    where: str
    kind: str
    fields: dict[str, Any]


Record = MemoryRecord | Transcript | Exported | Skip | Notice


def memory(where: str, text: Any, origin: Origin | None = None, **fields: Any) -> MemoryRecord | Skip:
    if not isinstance(text, str) or not text.strip():
        return Skip(where, "The record has no text.")
    return MemoryRecord(where, {"text": tidy(text).strip(), **present(fields)}, origin)


def origin_of(format_name: str, record_id: Any, *context: Any, is_versioned: bool = False) -> Origin | None:
    """An id may be as poor as "1", so `context` adds what else never changes, such as the time of creation."""
    if record_id in (None, ""):
        return None
    return Origin(ascii([format_name, *map(str, (record_id, *context))]), is_versioned)


def snake_keys(row: dict[str, Any]) -> dict[str, Any]:
    """TypeScript SDKs write `userId`, and Zep's Python one `uuid_`. Of two spellings, one with a value counts."""
    return {_snake_key(key): value for key, value in (*row.items(), *present(row).items())}


def with_snake_keys(items: Iterable[Item]) -> Iterator[Item]:
    """Only a record's own keys and its envelope's. Those within, as in metadata, are the writer's data."""
    given: dict[str, Any] = {}
    envelope: dict[str, Any] = {}
    for item in items:
        if item.envelope is not given:  # A whole list shares one.
            given, envelope = item.envelope, snake_keys(item.envelope)
        yield replace(
            item, value=snake_keys(item.value) if isinstance(item.value, dict) else item.value, envelope=envelope
        )


def present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def owner_scope(*, user: Any = None, agent: Any = None) -> str | None:
    for kind, owner in (("user", user), ("agent", agent)):
        if owner not in (None, ""):
            return f"{kind}:{tidy(str(owner)).strip()}"
    return None


def text_of(content: Any) -> str:
    """The text of a message whose content is a string, or a list of strings and typed parts."""
    if not isinstance(content, list):
        content = [content]
    parts = [part.get("text") if isinstance(part, dict) else part for part in content]
    return tidy("\n".join(part for part in parts if isinstance(part, str))).strip()


def message(role: Any, content: Any, at: datetime | None = None, name: Any = None) -> dict[str, Any] | None:
    """None for a turn with no text, and for system prompts, which nobody said."""
    known_role = ROLES.get(str(role).lower())
    if not known_role or not (text := text_of(content)):
        return None
    return present({"role": known_role, "content": text, "at": at, "name": name})


def transcript(
    where: str, episode: str, messages: Iterable[dict[str, Any] | None], scope: str | None = None
) -> Iterator[Record]:
    """The conversation in parts of a bounded size."""
    part: list[dict[str, Any]] = []
    size = 0
    for turn in filter(None, messages):
        if len(part) >= MESSAGES_PER_PART or size >= CHARACTERS_PER_PART:
            yield Transcript(where, episode, part, scope)
            part, size = [], 0
        part.append(turn)
        size += len(turn["content"])
    yield Transcript(where, episode, part, scope) if part else Skip(where, "The conversation has no text messages.")


def convert(items: Iterable[Item], to_records: Callable[[Item], Iterable[Record]]) -> Iterator[Record]:
    """A bad record becomes a skip, and the rest of the file is still read."""
    for item in items:
        if not isinstance(item.value, dict):
            yield Skip(item.where, item.problem or NOT_AN_OBJECT)
            continue
        try:
            yield from list(to_records(item))
        except Invalid as error:
            yield Skip(item.where, str(error))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            yield Skip(item.where, "The record lacks a field of this format, or holds one of the wrong type.")
