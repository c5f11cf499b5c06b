"""An incident's whole record, to hand to someone outside the console."""

from collections import defaultdict
from itertools import islice
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.access.principals import Principal, labels
from governance.audit.record import record
from governance.models import Incident, Recall, RecallHit
from governance.review.exposure import Showing, audience, showings

_CHUNK = 200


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
        "names": labels(principal.tenant, filter(None, refs)),
        "memories": memories,
        "audience": audience(shown),
        "recalls": [_recall(each, returned[each.recall_id]) for each in shown],
    }


def hits_of(incident: Incident) -> Any:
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
