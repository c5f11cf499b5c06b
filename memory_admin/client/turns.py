"""Reading the latest turn out of a list of chat messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from memory_admin.client.shapes import Message

ChatMessage = Any
"""A dictionary with `role` and `content`, or an SDK's object with those attributes."""

TEXT_PARTS = ("text", "input_text", "output_text")
MAX_QUERY_LENGTH = 32_000
MAX_MESSAGE_LENGTH = 320_000


def as_mapping(message: ChatMessage) -> Mapping[str, Any]:
    if isinstance(message, Mapping):
        return message
    return {name: getattr(message, name, None) for name in ("role", "content", "type", "text")}


def text_of(content: Any) -> str:
    """The words in a message's content, without its images, tool calls and tool results."""
    if isinstance(content, list):
        parts = [part.get("text") for part in map(as_mapping, content) if part.get("type") in TEXT_PARTS]
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def latest_prompt(messages: Iterable[ChatMessage]) -> str:
    """What the user said last: the final run of user messages that have words in them."""
    prompt: list[str] = []
    answered = False
    for message in map(as_mapping, messages):
        text = text_of(message.get("content"))
        if message.get("role") == "assistant":
            answered = True
        elif message.get("role") == "user" and text:
            prompt = [text] if answered else [*prompt, text]
            answered = False
    return "\n".join(prompt)


def exchange(prompt: str, reply: str) -> list[Message]:
    """One turn as messages to retain. A text over the server's limit is sent in pieces."""
    return [
        Message(role=role, content=text[start : start + MAX_MESSAGE_LENGTH])
        for role, text in (("user", prompt), ("assistant", reply))
        for start in range(0, len(text), MAX_MESSAGE_LENGTH)
    ]
