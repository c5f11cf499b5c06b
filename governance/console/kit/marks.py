"""Icons, badges and times."""

from datetime import datetime
from functools import cache
from uuid import UUID

from django.template.defaultfilters import pluralize
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

_WORDS_BY_TONE = {
    "good": "active helpful done applied approved approve passed verified",
    "warn": "pending approval conflict stale open running web tool document email overdue",
    "bad": "quarantined poison rejected reject suppressed harmful failed erased revoked suspended",
    "info": "superseded replaced duplicate feedback queued user",
}
_TONES = {word: tone for tone, words in _WORDS_BY_TONE.items() for word in words.split()}
_MEANINGS = {
    "semantic": "a fact or preference",
    "episodic": "something that happened",
    "procedural": "how to do something",
    "working": "a short-lived note",
    "quarantined": "held as a possible attack",
    "superseded": "was true, until a later memory ended it",
    "replaced": "an edit, merge or move took its place",
    "suppressed": "taken out of use by a reviewer",
    "forgotten": "an agent asked to forget it",
}
_UNITS = (("year", 365 * 86_400), ("day", 86_400), ("hour", 3_600), ("minute", 60))


@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("vendor/icons.svg"), name
    )


def badge(word: str, tone: str | None = None) -> SafeString:
    """For a status, source, type, queue or outcome."""
    word = str(word).lower()
    hint = format_html(' title="{}"', meaning(word).capitalize()) if meaning(word) else ""
    return format_html('<span class="badge {}"{}>{}</span>', tone or _TONES.get(word, ""), hint, word.replace("_", " "))


def meaning(word: str) -> str:
    """Of a type or state whose name does not explain itself."""
    return _MEANINGS.get(word, "")


def duration(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= size), ("second", 1))
    count = int(seconds // size)
    return f"{count} {unit}{pluralize(count)}"


def when(at: datetime | None) -> str:
    """How long ago or ahead, with the exact time on hover."""
    if not at:
        return "—"
    seconds = (timezone.now() - at).total_seconds()
    words = f"in {duration(-seconds)}" if seconds < 0 else f"{duration(seconds)} ago" if seconds >= 60 else "just now"
    return format_html('<time datetime="{}" title="{}">{}</time>', at.isoformat(), _exact(at), words)


def moment(at: datetime | None) -> str:
    return format_html('<time datetime="{}">{}</time>', at.isoformat(), _exact(at)) if at else "—"


def _exact(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S} UTC"


def short_id(value: UUID | str) -> SafeString:
    """An id's end, since ids made at about the same time start alike."""
    return format_html('<code class="nowrap" title="{}">{}</code>', value, str(value)[-8:])
