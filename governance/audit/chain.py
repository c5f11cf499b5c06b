"""Reading a tenant's chain from the database, as the lines of an export."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson
from django.db.models import QuerySet

from governance.audit.signatures import Statement, timestamp
from governance.models import AuditEvent, Checkpoint
from memory_admin.home import folder

_PAGE = 2_000
EVENT_COLUMNS = ("id", "seq", "created_at", "action", "actor", "target", "reason", "request_id", "data", "hash")


def event_line(tenant: str, row: Sequence[Any]) -> Statement:
    key, seq, at, action, actor, target, reason, request_id, data, digest = row
    return {
        "type": "event",
        "tenant": tenant,
        "seq": seq,
        "id": str(key),
        "at": timestamp(at),
        "action": action,
        "actor": actor,
        "target": target,
        "reason": reason,
        "request_id": request_id,
        "data": data,
        "hash": digest,
    }


def checkpoint_line(checkpoint: Checkpoint) -> Statement:
    fields = {name: getattr(checkpoint, name) for name in ("seq", "hash", "key", "signature")}
    return {"type": "checkpoint", "tenant": str(checkpoint.tenant_id), "at": timestamp(checkpoint.created_at), **fields}


def sealed(tenant_id: UUID) -> QuerySet[AuditEvent]:
    return AuditEvent.objects.filter(tenant_id=tenant_id, seq__isnull=False).order_by("seq", "id")


def events_after(tenant_id: UUID, seq: int, count: int) -> list[Statement]:
    tenant = str(tenant_id)
    return [
        event_line(tenant, row) for row in sealed(tenant_id).filter(seq__gt=seq).values_list(*EVENT_COLUMNS)[:count]
    ]


def lines(tenant_id: UUID, first: int, last: int) -> Iterator[Statement]:
    """Events in order, each checkpoint after its event. Read in pages, so that no transaction stays open."""
    done = first - 1
    while done < last and (page := events_after(tenant_id, done, _PAGE + 1)):
        # A page must not end between two rows that claim the same number, or the second would go unseen.
        if len(page) > _PAGE and page[-1]["seq"] != page[-2]["seq"]:
            page.pop()
        end = min(page[-1]["seq"], last)
        checkpoints = {each.seq: each for each in _checkpoints_within(tenant_id, done + 1, end)}
        for event in page:
            if event["seq"] <= last:
                yield event
                if checkpoint := checkpoints.get(event["seq"]):
                    yield checkpoint_line(checkpoint)
        done = end


def _checkpoints_within(tenant_id: UUID, first: int, last: int) -> QuerySet[Checkpoint]:
    start = covering(tenant_id, first)
    return Checkpoint.objects.filter(tenant_id=tenant_id, after__gte=start.after if start else 0, after__lt=last)


def covering(tenant_id: UUID, seq: int) -> Checkpoint | None:
    """The checkpoint made when this event was sealed."""
    return Checkpoint.objects.filter(tenant_id=tenant_id, after__lt=seq).order_by("after").last()


def latest_checkpoint(tenant_id: UUID) -> Checkpoint | None:
    return Checkpoint.objects.filter(tenant_id=tenant_id).order_by("after").last()


def anchor_path(tenant_id: UUID) -> Path:
    """The latest checkpoint is also kept outside the database, so that cutting off the tail shows."""
    return folder("checkpoints") / f"{tenant_id}.json"


def anchor(tenant_id: UUID) -> Statement | None:
    with suppress(FileNotFoundError):
        return orjson.loads(anchor_path(tenant_id).read_bytes())
    return None
