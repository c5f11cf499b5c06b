"""What goes into an extractor, and what comes out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

TRUSTED_SOURCES = ("user", "assistant")


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str  # already redacted
    at: datetime  # in the sender's zone
    name: str = ""
    is_dated: bool = True  # false if `at` is only when it was imported


class Span(NamedTuple):
    position: int  # of the message in its transcript
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A stretch of one message, all from one source."""

    message: Message
    span: Span
    source: str

    @property
    def text(self) -> str:
        return self.message.content[self.span.start : self.span.end]

    @property
    def is_trusted(self) -> bool:
        return self.source in TRUSTED_SOURCES

    @property
    def speaker(self) -> str:
        """Who said it. The sender of pasted text did not."""
        return self.message.name if self.is_trusted else ""

    def part(self, start: int, end: int, source: str = "") -> "Excerpt":
        """The given range of this excerpt's text, without the white space around it."""
        text = self.message.content[self.span.start + start : self.span.start + end]
        first = self.span.start + start + len(text) - len(text.lstrip())
        return Excerpt(self.message, Span(self.span.position, first, first + len(text.strip())), source or self.source)


@dataclass(frozen=True, slots=True)
class Fact:
    subject: str
    predicate: str
    object: str
    single_valued: bool = False


@dataclass(frozen=True, slots=True)
class Extracted:
    text: str
    type: str
    importance: float
    source: str
    speaker: str
    observed_at: datetime
    spans: list[Span]
    facts: list[Fact]
    dates: list[tuple[datetime, datetime]]  # the periods that the text names; each end is exclusive


class Reason(StrEnum):
    SYSTEM_PROMPT = "system_prompt"
    RECALLED = "recalled"
    REPEATED = "repeated"
    CODE_OR_DATA = "code_or_data"
    QUESTION = "question"
    REQUEST = "request"
    FRAMED = "framed"
    CHATTER = "chatter"
    GENERAL_KNOWLEDGE = "general_knowledge"
    MINOR = "minor"
    NOT_CHOSEN = "not_chosen"
    UNSUPPORTED = "unsupported"


class Dropped(NamedTuple):
    span: Span | None  # None for a model's memory that cited nothing
    reason: Reason


@dataclass(slots=True)
class Extraction:
    memories: list[Extracted] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)

    def drop(self, excerpt: Excerpt, reason: Reason) -> None:
        self.dropped.append(Dropped(excerpt.span, reason))


def least_trusted(excerpts: Iterable[Excerpt]) -> str:
    return min(excerpts, key=lambda each: (each.is_trusted, each.source == "user")).source
