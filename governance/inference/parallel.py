"""Running a model over many inputs on several cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = min(os.cpu_count() or 1, 4)


def in_parallel(function: Callable[[T], R], inputs: Sequence[T]) -> Iterator[R]:
    """In order, and only a few ahead of the reader, since results can be large. It must not use the database."""
    if len(inputs) == 1:
        yield function(inputs[0])
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        ahead: deque[Future[R]] = deque()
        for each in inputs:
            ahead.append(pool.submit(function, each))
            if len(ahead) > 8 * _THREADS:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
