"""The client for the REST API."""

import copy
import json
import logging
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self, Unpack
from urllib.parse import quote, urlencode

import urllib3

from memory_admin.client import shapes
from memory_admin.client.errors import MemoryAdminError, Refused, Unavailable
from memory_admin.client.turns import ChatMessage, as_message

logger = logging.getLogger("memory_admin.client")

API_ROOT = "/api/v1"
PAGE_SIZE = 200
_WRONG_ADDRESS = "Check the URL, which must be the server's root, and any proxy."


class Client:
    """Safe to share between threads. `timeout` is in seconds, for each attempt."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float = 30, retries: int = 2
    ) -> None:
        self.url = _setting(url, "MEMORY_ADMIN_URL").rstrip("/").removesuffix(API_ROOT)
        if not self.url.startswith(("http://", "https://")):
            raise MemoryAdminError("The server's URL must start with http:// or https://.")
        key = _setting(key, "MEMORY_ADMIN_KEY")
        if not (key.isascii() and key.isprintable()):
            raise MemoryAdminError("The key holds characters that no key has. Copy it again.")
        self.timeout = timeout
        self.retries = retries
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._pool = urllib3.PoolManager(maxsize=32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.clear()

    def with_limits(self, *, timeout: float, retries: int) -> Self:
        """The same server, key and connections, with another patience."""
        other = copy.copy(self)
        other.timeout = timeout
        other.retries = retries
        return other

    def remember(self, text: str, scope: str, **options: Unpack[shapes.WriteOptions]) -> shapes.Memory:
        """Write one memory. The answer has the text as stored and its status, which may be a held one."""
        memory = self.post("/memories", {"text": text, "scope": scope, **options})
        _warn_unless_active(memory)
        return memory

    def remember_many(self, writes: Sequence[shapes.Write]) -> list[shapes.Memory]:
        """Write all of these or none."""
        memories = self.post("/memories/batch", {"items": list(writes)})["items"]
        for memory in memories:
            _warn_unless_active(memory)
        return memories

    def retain(
        self, messages: Sequence[ChatMessage], scope: str, episode: str, **options: Unpack[shapes.RetainOptions]
    ) -> shapes.Job:
        """Learn from a conversation, in the background unless `wait` is true."""
        plain = [as_message(message) for message in messages]
        return self.post("/retain", {"messages": plain, "scope": scope, "episode": episode, **options})

    def job(self, job_id: str) -> shapes.Job:
        return self.request("GET", f"/jobs/{quote(job_id, safe='')}")

    def recall(self, query: str, scopes: str | Sequence[str], **options: Unpack[shapes.RecallOptions]) -> shapes.Recall:
        return self.post("/recall", {"query": query, "scopes": scope_list(scopes), **options})

    def context(self, scopes: str | Sequence[str], **options: Unpack[shapes.ContextOptions]) -> shapes.Recall:
        """What matters most in these scopes, to start or resume a run."""
        return self.post("/context", {"scopes": scope_list(scopes), **options})

    def feedback(
        self, recall_id: str, memory_id: str, outcome: shapes.Outcome, actor: shapes.Actor | None = None
    ) -> None:
        self.post("/feedback", {"recall_id": recall_id, "memory_id": memory_id, "outcome": outcome, "actor": actor})

    def get(self, memory_id: str) -> shapes.Memory:
        return self.request("GET", memory_path(memory_id))

    def forget(self, memory_id: str) -> shapes.Memory:
        return self.post(f"{memory_path(memory_id)}/forget", {})

    def memories(self, **filters: Unpack[shapes.MemoryFilters]) -> Iterator[shapes.Memory]:
        """Every match, fetched a page at a time."""
        return self._pages("/memories", filters)

    def scopes(self) -> list[str]:
        """The scopes that exist and that this key may read."""
        return [scope["name"] for scope in self._pages("/scopes", {})]

    def me(self) -> shapes.Identity:
        return self.request("GET", "/me")

    def post(self, path: str, body: Mapping[str, Any]) -> Any:
        return self.request("POST", path, body)

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Call any path under /api/v1. Every attempt carries the same Idempotency-Key."""
        retry = urllib3.Retry(
            total=self.retries,
            allowed_methods=None,
            status_forcelist=(429, 502, 503, 504),
            backoff_factor=0.25,
            backoff_jitter=0.1,
            retry_after_max=int(self.timeout),
            raise_on_status=False,
        )
        try:
            response = self._pool.request(
                method,
                f"{self.url}{API_ROOT}{path}",
                body=None if body is None else _encode(body),
                headers={**self._headers, "Idempotency-Key": str(uuid.uuid4())},
                timeout=urllib3.Timeout(total=self.timeout),
                retries=retry,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(f"No answer from {self.url}: {_cause_of(error)}") from error
        return read_answer(response.status, response.data)

    def _pages(self, path: str, filters: Mapping[str, Any]) -> Iterator[Any]:
        query = {**filters, "limit": PAGE_SIZE}
        while True:
            page = self.request("GET", f"{path}?{urlencode(query)}")
            yield from page["items"]
            if page["next"] is None:
                return
            query["cursor"] = page["next"]


def read_answer(status: int, body: bytes) -> Any:
    """The API's JSON, or the exception that its status stands for."""
    try:
        answer = json.loads(body or b"{}")
    except ValueError:
        answer = None
    if status < 300 and isinstance(answer, dict):
        return answer
    detail = answer.get("detail") if isinstance(answer, dict) else None
    detail = detail or f"The answer (HTTP {status}) is not from Memory Admin's API. {_WRONG_ADDRESS}"
    if 400 <= status < 500 and status != 429:
        raise Refused(detail, status)
    raise Unavailable(detail)


def memory_path(memory_id: str) -> str:
    """Ids may come from a model, so anything but a UUID is kept out of the URL."""
    try:
        return f"/memories/{uuid.UUID(str(memory_id))}"
    except ValueError:
        raise Refused("No memory has that id: an id is a UUID.", 404) from None


def scope_list(scopes: str | Sequence[str]) -> list[str]:
    return [scopes] if isinstance(scopes, str) else list(scopes)


def _cause_of(error: Exception) -> str:
    reason = getattr(error, "reason", error)
    if isinstance(reason, urllib3.exceptions.NewConnectionError):
        return f"{reason.__cause__}. Check that the server is running, and at this address."
    return str(reason)


def _setting(given: str | None, variable: str) -> str:
    value = os.environ.get(variable, "") if given is None else given
    if not value.strip():
        raise MemoryAdminError(f"{variable} is not set.")
    return value.strip()


def _encode(body: Mapping[str, Any]) -> bytes:
    fields = {name: value for name, value in body.items() if value is not None}
    try:
        return json.dumps(fields, default=_as_text, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise Refused(f"The request cannot be sent as JSON: {error}.", 422) from None


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().isoformat()  # a naive time is this machine's local time, which the server cannot know
    if isinstance(value, uuid.UUID):
        return str(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _warn_unless_active(memory: shapes.Memory) -> None:
    if memory["status"] != "active":
        logger.warning("Memory %s: %s", memory["id"], shapes.write_notice(memory))
