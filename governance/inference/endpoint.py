"""Calls to an OpenAI-compatible server, retried a few times. Errors never quote a request or a reply."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, TypeVar

import httpx

from governance.errors import Unavailable

Result = TypeVar("Result")

LONGEST_WAIT_SECONDS = 30.0
PASSING_STATUSES = {408, 409, 429}
HINTS = {401: "check the key", 403: "check the key", 404: "check the URL and the model's name", 429: "rate limit"}


class PassingFailure(Exception):
    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Endpoint:
    url: str  # up to and including the version, such as http://localhost:11434/v1
    key: str = field(default="", repr=False)
    label: str = "language model"
    timeout: float = 120.0
    attempts: int = 3
    first_wait: float = 1.0

    def post(self, path: str, body: dict[str, Any], read: Callable[[Any], Result]) -> Result:
        """What `read` makes of the reply's JSON. A reply on which it raises is asked for again."""
        attempt = 1
        while True:
            try:
                return self._post_once(path, body, read)
            except PassingFailure as failure:
                wait = self.first_wait * 2 ** (attempt - 1) if failure.retry_after is None else failure.retry_after
                if attempt >= self.attempts or wait > LONGEST_WAIT_SECONDS:
                    raise Unavailable(f"The {self.label} {failure} (attempts: {attempt}).") from None
            time.sleep(wait)
            attempt += 1

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=self.timeout)

    def _post_once(self, path: str, body: dict[str, Any], read: Callable[[Any], Result]) -> Result:
        try:
            response = self._client.post(path, json=body)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise Unavailable(f"The URL of the {self.label} is not a valid http or https URL.") from None
        except httpx.TimeoutException:
            raise PassingFailure(f"timed out after {self.timeout:g} seconds") from None
        except httpx.RequestError as error:
            raise PassingFailure(f"could not be reached: {type(error).__name__}") from None

        if not response.is_success:
            cause = f"answered HTTP {response.status_code}: {HINTS.get(response.status_code, 'see its log')}"
            if response.is_server_error or response.status_code in PASSING_STATUSES:
                raise PassingFailure(cause, seconds_asked_for(response))
            raise Unavailable(f"The {self.label} {cause}.")
        try:
            return read(response.json())
        except (ValueError, LookupError, TypeError):
            raise PassingFailure("sent a reply that is not in the form asked for") from None


def seconds_asked_for(response: httpx.Response) -> float | None:
    """Retry-After holds either a number of seconds or a date."""
    value = response.headers.get("Retry-After", "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
