"""A transcript, as a caller sends it."""

from typing import Literal

from pydantic import Field

from governance import limits
from governance.access.grants import ScopeName
from governance.formation.inputs import PastMoment
from governance.inputs import Actor, Input, Metadata, Moment, Name, Tags

MOST_MESSAGES = 10 * limits.BATCH
LONGEST_MESSAGE = 10 * limits.TEXT_CHARS


class MessageInput(Input):
    role: Literal["user", "assistant", "tool", "function", "system", "developer"]
    content: str = Field(max_length=LONGEST_MESSAGE, pattern=r"^[^\x00]*$")
    name: Name | None = None
    at: PastMoment | None = None


class RetainRequest(Input):
    scope: ScopeName
    episode: Name = Field(description="Your id for the conversation. Send its new messages, or a longer copy of it.")
    messages: list[MessageInput] = Field(min_length=1, max_length=MOST_MESSAGES)
    tags: Tags = Field([], description="Given to each memory, as are `metadata` and `valid_to`.")
    metadata: Metadata = {}
    valid_to: Moment | None = None
    actor: Actor | None = None
    wait: bool = False
