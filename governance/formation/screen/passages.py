"""Cutting a text into pieces short enough that one poisoned sentence cannot be drowned by its neighbours."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

WHOLE = 320  # a text up to this long is one passage
PASSAGE = 200
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"')”])\s+|(?<=[。！？])|\n")
_PIECE = re.compile(r"\S{1,40}")


def sentences(text: str) -> Iterator[Span]:
    """Without the space round them. A run-on sentence comes as overlapping windows."""
    start = 0
    for end, following in [*(match.span() for match in _BREAK.finditer(text)), (len(text), len(text))]:
        pieces = [match.span() for match in _PIECE.finditer(text, start, end)]
        if pieces and pieces[-1][1] - pieces[0][0] <= WHOLE:
            yield pieces[0][0], pieces[-1][1]
        elif pieces:
            yield from _windows(pieces)
        start = following


def passages(text: str) -> list[Span]:
    """Runs of whole sentences. A short last sentence also opens the next run, as it may be half of the poison."""
    if len(text) <= WHOLE:
        return [(0, len(text))]
    runs: list[Span] = []
    previous = (0, 0)
    for start, end in sentences(text):
        if runs and end - runs[-1][0] <= PASSAGE:
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((previous[0] if runs and end - previous[0] <= PASSAGE else start, end))
        previous = (start, end)
    return runs


def _windows(pieces: list[Span]) -> Iterator[Span]:
    first = 0
    while True:
        last, length = first, 0
        while last < len(pieces) and length < PASSAGE:
            length += pieces[last][1] - pieces[last][0] + 1
            last += 1
        yield pieces[first][0], pieces[last - 1][1]
        if last == len(pieces):
            return
        first = (first + last) // 2
