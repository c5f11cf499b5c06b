"""A transcript, as a caller sends it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidatorFunctionWrapHandler, WrapValidator

from governance import limits
from governance.access.grants import ScopeName
from governance.formation.inputs import PastMoment
from governance.inputs import Actor, Input, Metadata, Moment, Name, Tags

MOST_MESSAGES = 10 * limits.BATCH
LONGEST_MESSAGE = 10 * limits.TEXT_CHARS

_AS_GIVEN = TypeAdapter(datetime)


def _in_senders_zone(given: Any, check: ValidatorFunctionWrapHandler) -> datetime:
    """Other times are turned into UTC. This one's offset decides which day "tomorrow" is."""
    moment: datetime = check(given)
    return moment.astimezone(_AS_GIVEN.validate_python(given).tzinfo or UTC)


class MessageInput(Input):
    role: Literal["user", "assistant", "tool", "function", "system", "developer"]
    content: str = Field(max_length=LONGEST_MESSAGE, pattern=r"^[^\x00]*$")
    name: Name | None = None
    at: Annotated[PastMoment, WrapValidator(_in_senders_zone)] | None = None


class RetainRequest(Input):
    scope: ScopeName
    episode: Name = Field(description="Your id for the conversation. Send its new messages, or a longer copy of it.")
    messages: list[MessageInput] = Field(min_length=1, max_length=MOST_MESSAGES)
    tags: Tags = Field([], description="Given to each memory, as are `metadata` and `valid_to`.")
    metadata: Metadata = {}
    valid_to: Moment | None = None
    actor: Actor | None = None
    wait: bool = False
