"""How far an incident reaches: a preview, and the whole record to hand to someone outside the console."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import Principal, labels
from governance.audit.record import record
from governance.models import Incident, Memory, Recall, RecallHit
from governance.recall.browse import record_view
from governance.review.exposure import Audience, Showing, audience, recall_ids_of, showings
from governance.review.incidents_match import SUPPRESSIBLE, Match, actor_in, reach_of

_CHUNK = 200
_LISTED = 25
_SUMMARISED = 400
_QUICK_WRITES = 500


@dataclass(frozen=True)
class Exposure:
    recall_count: int
    summarised: int  # how many of the latest recalls the audience is drawn from
    audience: list[Audience]


@dataclass(frozen=True)
class Preview:
    criteria: dict[str, Any]
    matched: list[Memory]  # the newest
    derived: list[Memory]
    matched_count: int
    derived_count: int
    suppressible: int
    exposure: Exposure
    partial: bool


def preview(principal: Principal, match: Match, *, whole: bool) -> Preview:
    """Unless `whole`, it stops after the first few hundred matching writes."""
    reach = reach_of(principal, match, None if whole else _QUICK_WRITES)
    statuses = reach.statuses
    listed = [*nlargest(_LISTED, reach.matched), *nlargest(_LISTED, reach.derived)]
    memories = list(Memory.objects.filter(id__in=listed).select_related("scope").order_by("-id"))
    record_view(principal, listed)
    return Preview(
        reach.criteria,
        matched=[memory for memory in memories if memory.id in reach.matched],
        derived=[memory for memory in memories if memory.id in reach.derived],
        matched_count=len(reach.matched),
        derived_count=len(reach.derived),
        suppressible=sum(status in SUPPRESSIBLE for status in statuses.values()),
        exposure=exposure_of(principal, recall_ids_of(statuses)),
        partial=reach.partial,
    )


def exposure_of(principal: Principal, recall_ids: list[UUID]) -> Exposure:
    """Of recalls given oldest first."""
    latest = recall_ids[-_SUMMARISED:]
    return Exposure(len(recall_ids), len(latest), audience(showings_by_id(principal, latest)))


def summary(incident: Incident) -> dict[str, Any]:
    fields = ("id", "created_at", "state", "match", "reason", "opened_by", "key_revoked", "size", "undone_at")
    undoing = {"undone_by": incident.undone_by or None, "undo_reason": incident.undo_reason or None}
    return {name: getattr(incident, name) for name in fields} | undoing


def report(principal: Principal, incident: Incident) -> dict[str, Any]:
    """Of an incident that came through `get_incident`. Records the read."""
    columns = ("memory_id", "memory__scope__name", "memory__status", "memory__source", "memory__writer")
    rows = incident.members.order_by("id").values(*columns, "memory__created_at", "derived", "effect", "memory__text")
    memories = [{_plain(column): value for column, value in row.items()} for row in rows]
    returned: dict[UUID, list[UUID]] = defaultdict(list)
    for recall_id, memory_id in hits_of(incident).values_list("recall_id", "memory_id"):
        returned[recall_id].append(memory_id)
    shown = showings_by_id(principal, sorted(returned))
    refs = {incident.opened_by, incident.undone_by, incident.match.get("key"), *(each["writer"] for each in memories)}
    record(principal, "incident.downloaded", incident.id, count=len(memories))
    return summary(incident) | {
        "reported_at": timezone.now(),
        "match": incident.match | actor_in(principal, incident.match),
        "names": labels(principal.tenant, filter(None, refs)),
        "memories": memories,
        "audience": audience(shown),
        "recalls": [_recall(each, returned[each.recall_id]) for each in shown],
    }


def hits_of(incident: Incident) -> QuerySet[RecallHit]:
    return RecallHit.objects.filter(memory__in=incident.members.values("memory_id"))


def showings_by_id(principal: Principal, recall_ids: list[UUID]) -> list[Showing]:
    remaining = iter(recall_ids)
    shown: list[Showing] = []
    while chunk := list(islice(remaining, _CHUNK)):
        shown += showings(principal, list(Recall.objects.filter(id__in=chunk).order_by("id")))
    return shown


def _plain(column: str) -> str:
    return column.removeprefix("memory__").removesuffix("__name")


def _recall(showing: Showing, memory_ids: list[UUID]) -> dict[str, Any]:
    fields = ("recall_id", "at", "reader", "reader_name", "actor", "query")
    return {name: getattr(showing, name) for name in fields} | {"memory_ids": memory_ids}
