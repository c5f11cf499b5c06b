"""The JSON that the API takes and gives. Answers are plain dictionaries, with times as ISO 8601 text."""

from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

MemoryType = Literal["semantic", "episodic", "procedural", "working"]
Source = Literal["user", "assistant", "tool", "web", "document", "email"]
Outcome = Literal["helpful", "stale", "irrelevant", "harmful"]
LinkKind = Literal["related_to", "caused_by", "derived_from", "conflicts_with"]
Time = datetime | str


class Actor(TypedDict, total=False):
    agent: str
    end_user: str
    run: str
    purpose: str


class Fact(TypedDict):
    subject: str
    predicate: str
    object: str
    single_valued: NotRequired[bool]


class Link(TypedDict):
    kind: LinkKind
    memory_id: str


class Message(TypedDict):
    role: str
    content: str
    name: NotRequired[str]
    at: NotRequired[Time]


class WriteOptions(TypedDict, total=False):
    type: MemoryType
    source: Source
    tags: list[str]
    metadata: dict[str, Any]
    importance: float
    observed_at: Time
    valid_from: Time
    valid_to: Time
    speaker: str
    episode: str
    replaces: str
    links: list[Link]
    facts: list[Fact]
    actor: Actor


class Write(WriteOptions):
    text: str
    scope: str


class RetainOptions(TypedDict, total=False):
    wait: bool
    tags: list[str]
    metadata: dict[str, Any]
    valid_to: Time
    actor: Actor


class RecallOptions(TypedDict, total=False):
    k: int
    as_of: Time
    tags: list[str]
    types: list[MemoryType]
    metadata: dict[str, Any]
    token_budget: int
    actor: Actor


class ContextOptions(TypedDict, total=False):
    episode: str
    token_budget: int
    actor: Actor


class MemoryFilters(TypedDict, total=False):
    scope: str
    status: str
    tag: str
    type: MemoryType
    episode: str
    lineage: str


class Memory(TypedDict):
    id: str
    lineage: str
    status: str
    text: str
    scope: str
    type: MemoryType
    source: Source
    tags: list[str]
    metadata: dict[str, Any]
    importance: float
    speaker: str | None
    episode: str | None
    created_at: str
    observed_at: str
    valid_from: str
    valid_to: str | None
    superseded_by: str | None
    replaces: str | None
    redactions: list[dict[str, str]]
    facts: list[Fact]
    links: list[Link]
    conflicts_with: list[str]
    case_id: str | None


class Hit(Memory):
    score: float
    evidence: dict[str, float]


class Recall(TypedDict):
    recall_id: str
    card: str
    items: list[Hit]


class Job(TypedDict):
    job_id: str
    state: Literal["queued", "running", "done", "failed"]
    error: str | None
    stored: list[dict[str, Any]]
    duplicates: list[dict[str, Any]]
    held: list[dict[str, Any]]
    dropped: list[dict[str, Any]]


class Identity(TypedDict):
    tenant: str
    role: str
    read: list[str]
    write: list[str]


def is_held(memory: Memory) -> bool:
    """Whether the memory waits for a reviewer, and so is not recalled."""
    return memory["status"] in ("quarantined", "pending")


def write_notice(memory: Memory) -> str:
    """What became of a write, in words for a person or a model."""
    if is_held(memory):
        return (
            f"Held for review ({memory['status']}, case {memory['case_id']}). "
            "It will not be recalled unless a reviewer approves it."
        )
    if memory["status"] != "active":
        return f"Not in use: this memory is {memory['status']} and will not be recalled as current."
    return "Stored."


def is_finished(job: Job) -> bool:
    return job["state"] in ("done", "failed")


def job_notice(job: Job) -> str:
    """What a finished retain job held back, or "" if nothing."""
    held = len(job["held"])
    return f"Held for review: {held} of the memories learned in job {job['job_id']}." if held else ""
