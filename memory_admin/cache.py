"""Django's caches, with a counter that costs one step, and Redis made optional while it is down."""

import logging
import time
from collections.abc import Callable
from functools import partialmethod
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)

_REST_SECONDS = 5  # between tries of a Redis that failed, so that requests do not each wait for it


class LocalCache(LocMemCache):
    def __init__(self, name: str, params: dict[str, Any]) -> None:
        super().__init__(name, params | {"OPTIONS": {"MAX_ENTRIES": 100_000}})

    def count(self, key: str, timeout: int) -> int:
        self.add(key, 0, timeout)
        return self.incr(key)


class _CountingRedisCache(RedisCache):
    def count(self, key: str, timeout: int) -> int:
        key = self.make_and_validate_key(key)
        steps = self._cache.get_client(key, write=True).pipeline()  # type: ignore[attr-defined]
        return steps.incr(key).expire(key, timeout).execute()[0]


class SharedCache(_CountingRedisCache):
    """It holds only rate counters. Without Redis each process keeps its own, so the limits still bind."""

    _down_until = 0.0  # on the class, since Django makes an instance for each thread

    def _call(self, name: str, *arguments: Any, **options: Any) -> Any:
        if time.monotonic() >= SharedCache._down_until:
            try:
                return getattr(super(), name)(*arguments, **options)
            except RedisError as error:
                logger.warning("Redis is unreachable (%s); this process counts rates alone.", type(error).__name__)
                SharedCache._down_until = time.monotonic() + _REST_SECONDS
        return getattr(LocalCache("without-redis", {}), name)(*arguments, **options)

    count: Callable[..., Any] = partialmethod(_call, "count")  # type: ignore[assignment]
    add: Callable[..., Any] = partialmethod(_call, "add")  # type: ignore[assignment]
    get: Callable[..., Any] = partialmethod(_call, "get")  # type: ignore[assignment]
    set: Callable[..., Any] = partialmethod(_call, "set")  # type: ignore[assignment]
    delete: Callable[..., Any] = partialmethod(_call, "delete")  # type: ignore[assignment]
