"""Where things go in the drawn graph of links and on a timeline of facts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.models import ONCE_TRUE, Fact
from governance.review.provenance_graph import Edge, Neighbourhood

_WIDTH, _HEIGHT = 216, 72  # of a box
_ACROSS, _DOWN = 346, 86  # from one box to the next
_BEND = 60
_SHORTEST_BAR = 1.5  # per cent


def link_graph(around: Neighbourhood) -> dict[str, Any] | None:
    """Columns from left to right, with every arrow pointing at what a memory refers to."""
    if not around.edges:
        return None
    columns: dict[int, list[UUID]] = defaultdict(list)
    for memory_id, level in around.levels.items():
        columns[level].append(memory_id)
    tallest = max(map(len, columns.values()))
    places = {
        memory_id: ((level - min(columns)) * _ACROSS, (2 * row + tallest - len(column)) * _DOWN // 2)
        for level, column in columns.items()
        for row, memory_id in enumerate(column)
    }
    last = (len(columns) - 1) * _ACROSS
    loops = any(places[edge.origin][0] == places[edge.target][0] == last for edge in around.edges)
    return {
        "nodes": [{"memory": around.memories[key], "x": x, "y": y} for key, (x, y) in places.items()],
        "arrows": [_arrow(edge, places) for edge in around.edges],
        "box": {"width": _WIDTH, "height": _HEIGHT},
        "width": last + _WIDTH + 2 * _BEND * loops,
        "height": (tallest - 1) * _DOWN + _HEIGHT,
        "cut": around.cut,
    }


def _arrow(edge: Edge, places: dict[UUID, tuple[int, int]]) -> dict[str, Any]:
    (from_x, from_y), (to_x, to_y) = places[edge.origin], places[edge.target]
    leaves, arrives = -1 if to_x < from_x else 1, -1 if from_x < to_x else 1  # by the left or the right side
    x1, x2 = from_x + _WIDTH * (leaves > 0), to_x + _WIDTH * (arrives > 0)
    y1, y2 = from_y + _HEIGHT // 2, to_y + _HEIGHT // 2
    return {
        "path": f"M{x1} {y1} C{x1 + leaves * _BEND} {y1} {x2 + arrives * _BEND} {y2} {x2} {y2}",
        "x": (x1 + x2 + (leaves + arrives) * _BEND) // 2,
        "y": (y1 + y2) // 2 - 6,
        "kind": edge.kind,
        "label": edge.kind.replace("_", " "),
    }


def timeline(facts: Sequence[Fact]) -> list[dict[str, Any]]:
    """Each fact's time of validity as a bar, in per cent of the time from the first until now."""
    now = timezone.now()
    ends = [min(filter(None, (fact.valid_to, fact.memory.expires_at)), default=None) for fact in facts]
    first = min(fact.valid_from for fact in facts)
    whole = (max(now, *(fact.valid_from for fact in facts)) - first).total_seconds() or 1
    rows = []
    for fact, end in zip(facts, ends, strict=True):
        left = min(100 * (fact.valid_from - first).total_seconds() / whole, 100 - _SHORTEST_BAR)
        right = min(100 * (end - first).total_seconds() / whole, 100) if end else 100
        counts = fact.memory.status in ONCE_TRUE
        tone = "" if not counts else "info" if end and end <= now else "good"
        width = max(right - left, _SHORTEST_BAR)
        rows.append({"fact": fact, "end": end, "x": f"{left:.1f}", "width": f"{width:.1f}", "tone": tone})
    return rows
