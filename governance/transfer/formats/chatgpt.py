"""The conversations of a ChatGPT data export."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time
from governance.transfer.formats.records import Record, Skip, convert, memory, message, origin_of, transcript

ARCHIVE_MEMBER = re.compile(r"(^|/)conversations(-\d+)?\.json$")
CUSTOM_INSTRUCTIONS = {"about_user_message": "semantic", "about_model_message": "procedural"}
MEMORY_TOOL = "bio"
# The tool takes requests to forget in the same free text as what it should save.
FORGETTING = re.compile(
    r"(?:^|(?<=[.!?;] ))(?:please )?"
    r"(?:forget |(?:delete|remove|erase|clear) (?:(?:the|this|that|all|any) )?(?:memory|memories|information|fact)\b)",
    re.IGNORECASE | re.MULTILINE,
)


def recognises(keys: set[str]) -> bool:
    return bool(keys & {"mapping", "conversations.mapping"})


def read(file: SourceFile) -> Iterator[Record]:
    return convert(read_items(file, ["conversations"]), _records)


def _records(item: Item) -> Iterator[Record]:
    conversation = item.value
    episode = str(conversation.get("conversation_id") or conversation.get("id") or "")
    at = parse_time(conversation.get("create_time") or None, "create_time")
    messages = []
    last_recipient = "all"
    for turn in _final_branch(conversation):
        at = parse_time(turn.get("create_time") or None, "create_time") or at
        metadata, content = turn.get("metadata") or {}, turn.get("content") or {}
        instructions = metadata.get("user_context_message_data") or {}
        for key, memory_type in CUSTOM_INSTRUCTIONS.items():
            if text := instructions.get(key):
                origin = origin_of("chatgpt", key)  # Each conversation holds a copy.
                yield memory(
                    f"{item.where}, instructions", text, origin, type=memory_type, source="user", observed_at=at
                )
        role, recipient = turn["author"]["role"], turn.get("recipient") or "all"
        parts = content.get("parts") or content.get("text")
        is_receipt = role == "tool" and (turn["author"].get("name") or last_recipient) == MEMORY_TOOL
        last_recipient = recipient
        if role == "assistant" and recipient == MEMORY_TOOL and (saved := message(role, parts)):
            yield from _saved(f"{item.where}, saved memory", saved["content"], at)
        elif recipient == "all" and not is_receipt and not metadata.get("is_visually_hidden_from_conversation"):
            messages.append(message(role, parts, at))
    yield from transcript(item.where, episode, messages)


def _saved(where: str, text: str, at: datetime | None) -> Iterator[Record]:
    kept, *request = FORGETTING.split(text, maxsplit=1)
    if kept.strip():
        yield memory(where, kept, observed_at=at)
    if request:
        yield Skip(where, "This asks ChatGPT to forget something. If that was imported, suppress it here too.")


def _final_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """Edits and regenerations branch the tree. Only the branch that ends at the current node was kept."""
    nodes = conversation["mapping"]
    node_id = conversation.get("current_node")
    if node_id not in nodes:
        node_id = _newest_node(nodes)
    branch = {}
    while node_id in nodes and node_id not in branch:
        branch[node_id] = nodes[node_id].get("message")
        node_id = nodes[node_id].get("parent")
    return [turn for turn in reversed(branch.values()) if turn]


def _newest_node(nodes: dict[str, Any]) -> str | None:
    parents = {node.get("parent") for node in nodes.values()}
    leaves = [node_id for node_id in reversed(nodes) if node_id not in parents]
    return max(leaves, key=lambda leaf: (nodes[leaf].get("message") or {}).get("create_time") or 0, default=None)
