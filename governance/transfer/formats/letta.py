"""Letta agent files: memory blocks and conversations. Tools, prompts and secrets are never read."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time
from governance.transfer.formats.records import (
    Record,
    Skip,
    convert,
    memory,
    message,
    origin_of,
    owner_scope,
    text_of,
    transcript,
)

LISTS = ("agents", "blocks", "files")
PASSAGE_CHARACTERS = 1000
SYSTEM_EVENTS = ("heartbeat", "login", "system_alert", "system_message")


def recognises(keys: set[str]) -> bool:
    return bool(keys & {"core_memory", "agents.block_ids", "agents.memory_blocks", "blocks.label"})


def read(file: SourceFile) -> Iterator[Record]:
    agents = [
        (item.value.get("name"), item.value.get("block_ids"))
        for item in read_items(file, LISTS)
        if item.list_name == "agents" and isinstance(item.value, dict)
    ]

    def scope_of(name: Any) -> str | None:
        """One agent goes to the import's scope; several are kept apart."""
        return owner_scope(agent=name) if len(agents) > 1 else None

    def records(item: Item) -> Iterator[Record]:
        if item.list_name == "files":
            yield Skip(item.where, "Attached files are not memories.")
        elif item.list_name == "blocks":
            owners = [name for name, block_ids in agents if item.value.get("id") in (block_ids or ())]
            for owner in owners or [None]:
                yield from _block(item.where, item.value, scope_of(owner))
        else:
            yield from _agent(item.where, item.value, scope_of(item.value.get("name")))

    return convert(read_items(file, LISTS), records)


def _agent(where: str, agent: dict[str, Any], scope: str | None) -> Iterator[Record]:
    for number, block in enumerate(agent.get("core_memory") or agent.get("memory_blocks") or (), 1):
        yield from _block(f"{where}, block {number}", block, scope)
    if turns := agent.get("messages"):
        # Agent ids count from zero in every file, so the name and the first time identify the conversation.
        started = parse_time(turns[0].get("created_at"), "created_at")
        episode = f"letta-{agent.get('name')}-{started:%Y-%m-%dT%H:%M:%S}" if started else ""
        yield from transcript(f"{where}, messages", episode, map(_message, turns), scope)


def _block(where: str, block: dict[str, Any], scope: str | None) -> Iterator[Record]:
    label = block.get("label")
    observed_at = parse_time(block.get("updated_at") or block.get("created_at"), "updated_at")
    origin = origin_of("letta", label)  # A change to one passage gives all of them a new time.
    for passage in _passages(block.get("value") or ""):
        yield memory(where, passage, origin, scope=scope, tags=label and [label], observed_at=observed_at)


def _passages(text: str) -> list[str]:
    """Whole paragraphs, in runs short enough to be recalled and reviewed one by one."""
    first, *paragraphs = text.strip().split("\n\n")
    passages = [first]
    for paragraph in paragraphs:
        if len(passages[-1]) + len(paragraph) > PASSAGE_CHARACTERS and not passages[-1].endswith(":"):
            passages.append(paragraph)
        else:
            passages[-1] += f"\n\n{paragraph}"
    return passages


def _message(turn: dict[str, Any]) -> dict[str, Any] | None:
    role, text = turn.get("role"), text_of(turn.get("content") or turn.get("text"))
    packed = _unpacked(text)
    if role == "assistant" and turn.get("tool_calls"):
        # The content is then inner monologue; what the agent said is the argument of send_message.
        calls = [call["function"] for call in turn["tool_calls"] if call["function"]["name"] == "send_message"]
        text = text_of([_unpacked(call["arguments"]).get("message") for call in calls])
    elif role == "user" and packed.get("type") in SYSTEM_EVENTS:
        return None
    elif (role == "user" and packed.get("type") == "user_message") or (role == "tool" and "status" in packed):
        text = "" if packed.get("message") == "None" else text_of(packed.get("message"))
    return message(role, text, parse_time(turn.get("created_at"), "created_at"))


def _unpacked(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
