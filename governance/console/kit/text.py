"""Showing text that may be hostile."""

import unicodedata
from collections.abc import Iterable
from html import escape

import regex
from django.utils.safestring import SafeString, mark_safe

from governance.redaction import PLACEHOLDER

# Joiners and variation selectors are left alone where they do their job: in emoji, and in scripts that join.
_JOINING = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Arabic}\p{M}]"
_INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}]--[\n\r\t]]"
_SPECIAL = regex.compile(
    rf"(?V1)(?P<placeholder>{PLACEHOLDER.pattern})|(?P<tags>[\U000e0020-\U000e007e]+)"
    rf"|(?!(?<={_JOINING})[\u200c\u200d\ufe0f](?![\u200c\ufe0f])){_INVISIBLE}"
)
_TAG_OFFSET = 0xE0000
_LONGEST_WORD = 20


def shown(text: str, spans: Iterable[tuple[int, int]] = ()) -> SafeString:
    """Escaped, in its own direction, with placeholders and invisible characters as chips and `spans` highlighted."""
    parts, at = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, at)):
            parts += [revealed(text[at:start]), f"<mark>{revealed(text[start:end])}</mark>"]
            at = end
    return mark_safe(f'<span class="text" dir="auto">{"".join(parts)}{revealed(text[at:])}</span>')


def excerpt(text: str, length: int = 160) -> SafeString:
    if len(text) <= length:
        return shown(text)
    word_end = text.rfind(" ", max(length - _LONGEST_WORD, 1), length + 1)
    return shown(text[: word_end if word_end > 0 else length].rstrip(" .,") + "…")


def name(text: str) -> SafeString:
    """A short text within a line: a scope, tag, key name or entity."""
    return mark_safe(f'<bdi class="name">{revealed(str(text))}</bdi>')


def revealed(text: str) -> SafeString:
    parts, at = [], 0
    for match in _SPECIAL.finditer(text):
        parts += [escape(text[at : match.start()]), _chip(match)]
        at = match.end()
    return mark_safe("".join(parts) + escape(text[at:]))


def _chip(match: "regex.Match[str]") -> str:
    found = match[0]
    if match["placeholder"]:
        return f'<span class="chip info" title="Redacted">{found}</span>'
    if match["tags"]:
        hidden = "".join(chr(ord(character) - _TAG_OFFSET) for character in found)
        return f'<span class="chip bad" title="Written in invisible tag characters">hidden: {escape(hidden)}</span>'
    return f'<span class="chip bad" title="{unicodedata.name(found, "Control character")}">U+{ord(found):04X}</span>'
