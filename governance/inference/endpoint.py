"""Calls to an OpenAI-compatible server, retried within one deadline. Errors never quote a request or a reply."""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from typing import Any, TypeVar

import httpx2

from governance.errors import Unavailable

Result = TypeVar("Result")

CONNECT_SECONDS = 5.0
LONGEST_WAIT_SECONDS = 30.0
LARGEST_REPLY_BYTES = 16 * 1024**2
PASSING_STATUSES = {408, 409, 429}
HINTS = {401: "check the key", 403: "check the key", 404: "check the URL and the model's name", 429: "rate limit"}
DECLINING_CODES = ("content_filter", "context_length_exceeded")


class Declined(Unavailable):
    """The server works, but will not answer about this text. Asking again will not help."""


class PassingFailure(Exception):
    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


@dataclass
class Endpoint:
    url: str  # up to and including the version, such as http://localhost:11434/v1
    key: str = field(default="", repr=False)
    label: str = "language model"
    timeout: float = 120.0  # for a whole call: every attempt, and the waits between them
    attempts: int = 3
    first_wait: float = 1.0
    _resting_until: float | None = field(default=None, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def post(self, path: str, body: dict[str, Any], read: Callable[[Any], Result]) -> Result:
        """What `read` makes of the reply's JSON. A reply on which it raises is asked for again."""
        deadline = time.monotonic() + self.timeout
        self._wake(deadline)
        attempt = 1
        while True:
            try:
                return self._read(*self._exchange_by(deadline, path, body), read)
            except PassingFailure as failure:
                wait = self.first_wait * 2 ** (attempt - 1) if failure.retry_after is None else failure.retry_after
                if attempt >= self.attempts or wait > min(LONGEST_WAIT_SECONDS, deadline - time.monotonic()):
                    if failure.retry_after:
                        self._rest(failure.retry_after)
                    raise Unavailable(f"The {self.label} {failure} (attempts: {attempt}).") from None
            time.sleep(wait)
            attempt += 1

    def _wake(self, deadline: float) -> None:
        """After a rest, one call finds out whether the server is back, while the others still fail at once."""
        with self._lock:
            if self._resting_until is None:
                return
            if time.monotonic() < self._resting_until:
                raise Unavailable(f"The {self.label} has just timed out or asked for a pause, and is left to rest.")
            self._resting_until = deadline

    def _rest(self, seconds: float) -> None:
        """Fail at once for a while, so that a server that hangs does not tie up one thread after another."""
        self._resting_until = time.monotonic() + min(seconds, self.timeout)

    def _exchange_by(self, deadline: float, path: str, body: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        exchange = asyncio.run_coroutine_threadsafe(self._exchange(path, body), _loop())
        if not futures.wait([exchange], deadline - time.monotonic()).done:
            exchange.cancel()
            self._rest(LONGEST_WAIT_SECONDS)
            raise Unavailable(f"The {self.label} timed out after {self.timeout:g} seconds.")
        self._resting_until = None
        try:
            return exchange.result()
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise Unavailable(f"The URL of the {self.label} is not a valid http or https URL.") from None
        except httpx2.RequestError as error:
            raise PassingFailure(f"could not be reached: {type(error).__name__}") from None

    async def _exchange(self, path: str, body: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        content = bytearray()
        async with self._client.stream("POST", path, json=body) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY_BYTES:
                    raise Unavailable(f"The {self.label} sent more than {LARGEST_REPLY_BYTES:,} bytes.")
        return response, bytes(content)

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return httpx2.AsyncClient(
            base_url=self.url, headers=headers, timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS)
        )

    def _read(self, response: httpx2.Response, content: bytes, read: Callable[[Any], Result]) -> Result:
        if not response.is_success:
            raise self._failure(response, _error_code(content))
        try:
            return read(json.loads(content))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise PassingFailure("sent a reply that is not in the form asked for") from None

    def _failure(self, response: httpx2.Response, code: object) -> Exception:
        if code in DECLINING_CODES:
            return Declined(f"The {self.label} declined the text ({code}).")
        if code == "insufficient_quota":  # comes as 429, though no wait cures it
            return Unavailable(f"The account at the {self.label} has used up its quota.")
        cause = f"answered HTTP {response.status_code}: {HINTS.get(response.status_code, 'see its log')}"
        if response.is_server_error or response.status_code in PASSING_STATUSES:
            return PassingFailure(cause, _seconds_asked_for(response))
        return Unavailable(f"The {self.label} {cause}.")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """A socket's timeout starts afresh with each byte. Only a task can be cut off at a deadline, wherever it waits."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="endpoints", daemon=True).start()
    return loop


def _error_code(content: bytes) -> object:
    try:
        return json.loads(content)["error"]["code"]
    except (ValueError, LookupError, TypeError):
        return None


def _seconds_asked_for(response: httpx2.Response) -> float | None:
    """Retry-After holds either a number of seconds or a date."""
    value = response.headers.get("Retry-After", "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
