"""Memory around any function that takes chat messages and gives a reply."""

import functools
import inspect
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, Literal, TypeVar, cast, get_args

from memory_admin.client.asynchronous import awaitable
from memory_admin.client.driver import Driver
from memory_admin.client.turns import ChatMessage, as_mapping, exchange, latest_prompt, latest_said, text_of

Role = Literal["recall+retain", "retain-only"]
Turn = TypeVar("Turn", bound=Callable[..., Any])


class Middleware:
    """A decorator for `turn(messages, ...)`, plain or async, whose reply is text or a message.

    In the role "retain-only" it learns from each turn and leaves the prompt as it is.
    """

    def __init__(self, driver: Driver, role: Role = "recall+retain") -> None:
        if role not in get_args(Role):
            raise ValueError(f"The role must be {' or '.join(get_args(Role))}.")
        self.driver = driver
        self.role = role

    def __call__(self, turn: Turn) -> Turn:
        def blocking(messages: Sequence[ChatMessage], *args: Any, **kwargs: Any) -> Any:
            reply = turn(self.before(messages), *args, **kwargs)
            self.after(messages, reply)
            return reply

        async def awaiting(messages: Sequence[ChatMessage], *args: Any, **kwargs: Any) -> Any:
            reply = await turn(await awaitable(self.before)(messages), *args, **kwargs)
            await awaitable(self.after)(messages, reply)
            return reply

        return cast(Turn, functools.wraps(turn)(awaiting if inspect.iscoroutinefunction(turn) else blocking))

    def card_for(self, messages: Sequence[ChatMessage]) -> str:
        return "" if self.role == "retain-only" else self.driver.recall(latest_prompt(messages))

    def before(self, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
        """A copy of the messages, with the card after the opening system messages."""
        prepared = list(messages)
        if card := self.card_for(messages):
            opening = takewhile(lambda message: as_mapping(message).get("role") in ("system", "developer"), messages)
            prepared.insert(len(list(opening)), {"role": "system", "content": card})
        return prepared

    def after(self, messages: Sequence[ChatMessage], reply: Any) -> None:
        """Retain this turn alone: earlier ones were retained when they happened."""
        content = reply if isinstance(reply, str) else as_mapping(reply).get("content")
        self.driver.retain(exchange(latest_said(messages), text_of(content)))
