"""Filters for the pages that trace a memory."""

from typing import Any

import orjson
from django import template
from django.utils.safestring import SafeString

from governance.console.kit.text import shown
from governance.evaluation import drift
from governance.review.provenance import Passage

register = template.Library()

_CAUSES = {
    "harmful": "as harmful",
    "stale": "as out of date",
    "incident": "in an incident",
    "incident_undone": "when an incident was undone",
    "suppression_ended": "when its suppression ran out",
    "later_fact": "through a later fact",
    "later_fact_withdrawn": "when a later fact was withdrawn",
    "time_passed": "when its time ran out",
    "edited": "through an edit",
    "ended_at_source": "through an import",
    "proposed": "(waits for a second reviewer)",
    "declined": "(declined by a second reviewer)",
    "withdrawn": "(withdrawn)",
    "undone": "(later undone)",
}


@register.filter
def marked(passage: Passage) -> SafeString:
    start = len(passage.before)
    return shown(passage.before + passage.quote + passage.after, [(start, start + len(passage.quote))])


@register.filter
def cause(code: str | None) -> str:
    return _CAUSES.get(code or "", "")


@register.filter
def as_json(value: Any) -> SafeString:
    return shown(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


@register.filter
def in_words(alert: drift.Alert) -> str:
    return drift.sentence(alert["kind"], alert)


@register.filter
def words(code: str) -> str:
    return code.replace("_", " ")
