"""Memory for one conversation: recall before a turn, retain after it, and tools in between."""

import json
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from memory_admin.client import shapes
from memory_admin.client.errors import MemoryAdminError, Refused, Unavailable
from memory_admin.client.rest import Client, logger, scope_list
from memory_admin.client.tools import TOOLS, Json, Tool, find_tool, for_the_model, forget_target
from memory_admin.client.turns import MAX_QUERY_LENGTH, ChatMessage, text_of

# A stalled worker must not make each turn slower than the last.
JOBS_FOLLOWED = 3
MOST_UNSENT_MESSAGES = 200


def log_failure(error: MemoryAdminError) -> None:
    logger.warning("Going on without memory: %s", error)


class Driver:
    """Reads all of `scopes` and writes to the first.

    No failure of memory is raised: it goes to `on_error`, and the turn carries on. Each call is tried
    once and waits at most `timeout` seconds.
    """

    def __init__(
        self,
        client: Client,
        scopes: str | Sequence[str],
        *,
        episode: str | None = None,
        actor: shapes.Actor | None = None,
        token_budget: int = 1000,
        timeout: float = 2,
        on_error: Callable[[MemoryAdminError], None] = log_failure,
        on_held: Callable[[str], None] = logger.warning,
    ) -> None:
        self.scopes = scope_list(scopes)
        if not self.scopes:
            raise ValueError("A driver needs at least one scope.")
        self.client = client.with_limits(timeout=timeout, retries=0)
        self.episode = episode or str(uuid.uuid4())
        self.actor = actor or shapes.Actor()
        self.token_budget = token_budget
        self.on_error = on_error
        self.on_held = on_held
        self._unfinished_jobs: list[str] = []
        self._unsent: list[ChatMessage] = []

    def recall(self, query: str) -> str:
        """The card to put in the prompt, or "" when there is nothing to say."""
        if not query.strip():
            return ""
        with self._surviving_failure():
            query = text_of(query)[-MAX_QUERY_LENGTH:]
            return self.client.recall(query, self.scopes, token_budget=self.token_budget, actor=self.actor)["card"]
        return ""

    def context(self) -> str:
        """The card to start or resume the conversation with, or ""."""
        with self._surviving_failure():
            return self.client.context(
                self.scopes, episode=self.episode, token_budget=self.token_budget, actor=self.actor
            )["card"]
        return ""

    def retain(self, messages: Sequence[ChatMessage], *, wait: bool = False) -> shapes.Job | None:
        """Learn from the turn's new messages. Gives the job, or None if nothing was accepted.

        Learning ends after this returns, unless `wait` is true, so what it held is reported by a later call.
        """
        if not messages and not self._unsent:
            return None
        job = None
        with self._surviving_failure():
            job = self._send(messages, wait=wait)
            earlier, self._unfinished_jobs = self._unfinished_jobs[:JOBS_FOLLOWED], []
            self._follow(job)
            for job_id in earlier:
                self._follow(self.client.job(job_id))
        return job

    @property
    def tools(self) -> list[Tool]:
        """The tools to offer a model. It cannot choose their scopes, episode or actor."""
        return [tool.without(self._fixed_fields()) for tool in TOOLS.values()]

    def call_tool(self, name: str, arguments: Json | str) -> str:
        """Run a model's tool call. The answer, or the failure, is JSON text for the model to read."""
        try:
            return for_the_model(self._run_tool(find_tool(name), _parse_arguments(arguments)))
        except MemoryAdminError as error:
            self.on_error(error)
            return json.dumps({"error": str(error)})

    def _send(self, new: Sequence[ChatMessage], *, wait: bool) -> shapes.Job:
        """What an outage missed goes first. If it did arrive after all, the server knows it for a copy."""
        messages, self._unsent = [*self._unsent, *new], []
        try:
            return self.client.retain(messages, self.scopes[0], self.episode, wait=wait, actor=self.actor)
        except Unavailable:
            self._unsent = messages[-MOST_UNSENT_MESSAGES:]
            raise

    def _run_tool(self, tool: Tool, arguments: Json) -> Json:
        # The key may serve a whole fleet, so an id alone must not reach another user's memory.
        if tool.name == "forget" and self.client.get(forget_target(arguments))["scope"] not in self.scopes:
            raise Refused("No memory in this conversation's scopes has that id.", 404)
        fixed = {name: value for name, value in self._fixed_fields().items() if name in tool.fields}
        return tool.run(self.client.post, {**arguments, **fixed})

    def _fixed_fields(self) -> Json:
        return {"scope": self.scopes[0], "scopes": self.scopes, "episode": self.episode, "actor": self.actor}

    def _follow(self, job: shapes.Job) -> None:
        if not shapes.is_finished(job):
            self._unfinished_jobs.append(job["job_id"])
        elif job["error"]:
            self.on_error(Unavailable(f"Job {job['job_id']} could not learn from a turn: {job['error']}"))
        elif notice := shapes.job_notice(job):
            self.on_held(notice)

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        try:
            yield
        except MemoryAdminError as error:
            self.on_error(error)


def _parse_arguments(arguments: Json | str) -> Json:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        raise Refused("A tool's arguments must be a JSON object.", 422)
    return parsed
