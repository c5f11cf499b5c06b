"""Telling a person's statement about themselves from team knowledge."""

import re

_ABOUT_SELF = re.compile(
    r"\b(?:I(?: am|'m) (?:allergic|vegan|vegetarian|pregnant)|I (?:live|prefer|like|love|hate)"
    r"|my (?:wife|husband|partner|son|daughter|mother|father|doctor|home|birthday|favou?rite))\b",
    re.IGNORECASE,
)


def is_about_self(text: str) -> bool:
    return _ABOUT_SELF.search(text) is not None
