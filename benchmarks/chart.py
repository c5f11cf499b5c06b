"""The chart in docs/performance.md."""

_LEFT, _WIDTH, _ROW = 190, 380, 22


def draw_bars(groups: dict[str, dict[str, float]], highlighted: str) -> str:
    longest = max(value for group in groups.values() for value in group.values())
    parts, y = [], 6
    for title, group in groups.items():
        y += _ROW
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for name, value in group.items():
            y += _ROW
            width, colour = _WIDTH * value / longest, "#4f46e5" if name == highlighted else "#b6bcc9"
            parts.append(f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{name}</text>')
            parts.append(f'<rect x="{_LEFT}" y="{y - 13}" width="{width:.0f}" height="16" rx="3" fill="{colour}"/>')
            parts.append(f'<text x="{_LEFT + width + 6:.0f}" y="{y}">{value:.1f} ms</text>')
        y += 8
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y + 8}" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
