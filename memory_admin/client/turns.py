"""Reading the latest turn out of a list of chat messages."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from memory_admin.client.errors import Refused
from memory_admin.client.shapes import Message

ChatMessage = Any
"""A dictionary with `role` and `content`, or an SDK's object with those attributes."""

TEXT_PARTS = ("text", "input_text", "output_text")
LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
MAX_QUERY_LENGTH = 32_000
MAX_MESSAGE_LENGTH = 320_000
# Pasted output may hold a NUL, and a text that was cut short may end in half an emoji. The server refuses both.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def as_mapping(message: ChatMessage) -> Mapping[str, Any]:
    if isinstance(message, Mapping):
        return message
    fields = {name: getattr(message, name, None) for name in ("role", "content", "name", "type", "text")}
    return fields | {"role": fields["role"] or LANGCHAIN_ROLES.get(str(fields["type"]))}


def text_of(content: Any) -> str:
    """The words in a message's content, without its images, tool calls and tool results."""
    if isinstance(content, list):
        parts = [part.get("text") for part in map(as_mapping, content) if part.get("type") in TEXT_PARTS]
        content = "\n".join(part for part in parts if isinstance(part, str))
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", content) if isinstance(content, str) else ""


def as_message(message: ChatMessage) -> Message:
    """A model SDK's message, as the API takes it."""
    fields = as_mapping(message)
    if not fields.get("role"):
        raise Refused("messages: each must have a role and content.", 422)
    plain = Message(role=fields["role"], content=text_of(fields.get("content")))
    if fields.get("name"):
        plain["name"] = fields["name"]
    if fields.get("at"):
        plain["at"] = fields["at"]
    return plain


def latest_said(messages: Iterable[ChatMessage]) -> list[Message]:
    """What users said last: the final run of their messages that have words in them."""
    said: list[Message] = []
    answered = False
    for message in map(as_mapping, messages):
        if message.get("role") == "assistant":
            answered = True
        elif message.get("role") == "user" and text_of(message.get("content")):
            said = [as_message(message)] if answered else [*said, as_message(message)]
            answered = False
    return said


def latest_prompt(messages: Iterable[ChatMessage]) -> str:
    return "\n".join(message["content"] for message in latest_said(messages))


def exchange(said: Iterable[Message], reply: str) -> list[Message]:
    """One turn as messages to retain. A text over the server's limit is sent in pieces."""
    return [
        message | {"content": message["content"][start : start + MAX_MESSAGE_LENGTH]}
        for message in (*said, Message(role="assistant", content=reply))
        for start in range(0, len(message["content"]), MAX_MESSAGE_LENGTH)
    ]
