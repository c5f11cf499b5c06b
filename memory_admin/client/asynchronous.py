"""The client and the driver for asyncio. Each call runs its blocking twin in a thread."""

import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, Self, TypeVar, Unpack

from memory_admin.client import shapes
from memory_admin.client.driver import Driver
from memory_admin.client.rest import Client

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Threads of our own, so that a slow server cannot use up those that the application's loop relies on.
_threads = ThreadPoolExecutor(max_workers=64, thread_name_prefix="memory-admin")


def awaitable(function: Callable[Arguments, Result]) -> Callable[Arguments, Coroutine[Any, Any, Result]]:
    @functools.wraps(function)
    async def in_thread(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        import asyncio  # Slow to import, and the Claude Code hook never needs it.

        return await asyncio.wrap_future(_threads.submit(function, *args, **kwargs))

    return in_thread


class AsyncClient:
    """Takes the same arguments as `Client` and has the same calls, to be awaited."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float = 30, retries: int = 2
    ) -> None:
        self.blocking = client = Client(url, key, timeout=timeout, retries=retries)
        self.remember = awaitable(client.remember)
        self.remember_many = awaitable(client.remember_many)
        self.retain = awaitable(client.retain)
        self.job = awaitable(client.job)
        self.recall = awaitable(client.recall)
        self.context = awaitable(client.context)
        self.feedback = awaitable(client.feedback)
        self.get = awaitable(client.get)
        self.forget = awaitable(client.forget)
        self.scopes = awaitable(client.scopes)
        self.me = awaitable(client.me)
        self.request = awaitable(client.request)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.blocking.close()

    async def memories(self, **filters: Unpack[shapes.MemoryFilters]) -> list[shapes.Memory]:
        return await awaitable(lambda: list(self.blocking.memories(**filters)))()


class AsyncDriver:
    """A driver's calls, to be awaited."""

    def __init__(self, driver: Driver) -> None:
        self.tools = driver.tools
        self.recall = awaitable(driver.recall)
        self.context = awaitable(driver.context)
        self.retain = awaitable(driver.retain)
        self.call_tool = awaitable(driver.call_tool)
