"""What a detector finds, and what stands in its place afterwards."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from governance.language import words

PLACEHOLDER = re.compile(words.PLACEHOLDER)

# Detectors see this in place of each character of a placeholder, so that none reads it as a word or a value.
MASK = "\ufffc"


class Span(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Mark:
    """One removed value. `start` and `end` locate its placeholder in the redacted text."""

    kind: str
    placeholder: str
    digest: str
    start: int
    end: int


@dataclass(frozen=True)
class Redacted:
    text: str
    marks: list[Mark]


def placeholder_for(kind: str, digest: str) -> str:
    return f"[{kind.upper()}_{digest[:4]}]"


def digests_in(text: str, digests: Iterable[str]) -> list[str]:
    """Those that the text's placeholders stand for, in their order."""
    by_ending = {placeholder_for("", digest)[1:]: digest for digest in digests}
    endings = (placeholder[placeholder.rindex("_") :] for placeholder in PLACEHOLDER.findall(text))
    return [by_ending[ending] for ending in endings if ending in by_ending]


def mask_placeholders(text: str) -> str:
    return PLACEHOLDER.sub(lambda match: MASK * len(match[0]), text)


def merge(spans: Iterable[Span]) -> list[Span]:
    """Join overlapping spans, so that no part of either is left. The longer one, or else the first, gives the kind."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
            continue
        last = merged[-1]
        longer = max(last, span, key=lambda span: span.end - span.start)
        merged[-1] = Span(last.start, max(last.end, span.end), longer.kind)
    return merged
