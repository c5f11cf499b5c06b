"""Charts, drawn on the server as SVG."""

from collections.abc import Sequence
from typing import Any, NamedTuple

_LEFT, _WIDTH, _BASELINE, _HEIGHT = 44, 476, 128, 118


class Point(NamedTuple):
    label: str
    value: float
    url: str = ""  # the rows behind it


def bar_chart(points: Sequence[Point], caption: str, tone: str = "", top: float | None = None) -> dict[str, Any]:
    top = top or max((point.value for point in points), default=0) or 1
    step = _WIDTH / max(len(points), 1)
    width, bars = min(step * 0.7, 48), []
    for index, point in enumerate(points):
        height = _HEIGHT * point.value / top
        box = {"x": _LEFT + step * (index + 0.5) - width / 2, "y": _BASELINE - height, "width": width, "height": height}
        bars.append(point._asdict() | {side: f"{length:.1f}" for side, length in box.items()})
    return {"bars": bars, "top": top, "caption": caption, "tone": tone}
