"""The last step of both extractors: a text that still makes sense away from its conversation."""

from collections.abc import Sequence
from datetime import timedelta

from governance.formation.extract.records import Excerpt, Extracted, Fact, least_trusted
from governance.language.dates import Period, certain_periods, names_its_year


def compose(
    text: str, evidence: Sequence[Excerpt], memory_type: str, importance: float, facts: list[Fact]
) -> Extracted:
    latest = evidence[-1]
    # Pasted text was written on some other day than the message that holds it.
    is_dated = latest.message.is_dated and (latest.is_trusted or latest.source == "tool")
    named = [each for each in certain_periods(text, latest.message.at) if is_dated or names_its_year(text, each)]
    return Extracted(
        text=_with_dates(text, named),
        type=memory_type,
        importance=round(importance, 2),
        source=least_trusted(evidence),
        speaker=latest.speaker,
        observed_at=latest.message.at,
        spans=[each.span for each in evidence],
        facts=facts,
        dates=[(period.start, period.end) for period in named],
    )


def _with_dates(text: str, named: list[Period]) -> str:
    """Writes the date after "yesterday" and the like. "On Friday" may be any Friday, so it stays as it is."""
    for period in reversed(named):
        start, end = period.span
        phrase = text[start:end].lower()
        is_relative = not period.year_is_guessed and not names_its_year(text, period)
        if is_relative and not phrase.startswith(("on ", "in ")) and text[end : end + 1] not in ("'", "’"):
            text = f"{text[:end]} ({_label(period)}){text[end:]}"
    return text


def _label(period: Period) -> str:
    first, last = period.start, period.end - timedelta(days=1)
    if first == last:
        return f"{first:%Y-%m-%d}"
    if first.day == period.end.day == 1:
        if first.month == last.month:
            return f"{first:%B %Y}"
        if first.month == period.end.month:
            return f"{first:%Y}"
    return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
