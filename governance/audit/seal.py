"""Numbering and chaining events, and signing the head."""

from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock

from governance.audit import chain, keys
from governance.audit.checker import Tampered
from governance.audit.signatures import GENESIS, Statement, canonical, chain_hash, timestamp
from governance.models import AuditEvent, Checkpoint
from governance.models.base import TenantId
from governance.models.prepared import insert, update
from memory_admin.home import home, write_private

_BATCH = 250


def unsealed(tenant_id: TenantId) -> QuerySet[AuditEvent]:
    return AuditEvent.objects.filter(tenant_id=tenant_id, seq=None)


def head(tenant_id: UUID) -> Statement | None:
    """The furthest checkpoint that we really signed. Building on it keeps a cut in the chain visible for good."""
    outside = chain.anchor(tenant_id)  # first, since it is written last
    stored = chain.latest_checkpoint(tenant_id)
    keyring = keys.keyring()
    candidates = [outside, chain.checkpoint_line(stored) if stored else None]
    # An old key may have leaked, so it counts only until the new one has signed.
    retired_too = not keyring.has_signed(outside)
    genuine = [each for each in candidates if each and keyring.has_signed(each, retired_too=retired_too)]
    return max(genuine, key=lambda each: each["seq"], default=None)


def seal(tenant_id: UUID) -> None:
    """Seal all that was recorded before this call."""
    while seal_some(tenant_id):
        pass


def seal_some(tenant_id: UUID) -> bool:
    """Seal one batch. True if there may be more."""
    start = head(tenant_id)
    rows = list(unsealed(tenant_id).order_by("id").values_list(*chain.EVENT_COLUMNS)[:_BATCH])
    if not rows:
        return False
    after, digest = (start["seq"], start["hash"]) if start else (0, GENESIS)
    tenant, events = str(tenant_id), []
    for seq, row in enumerate(rows, after + 1):
        digest = chain_hash(digest, chain.event_line(tenant, row) | {"seq": seq})
        events.append(AuditEvent(id=row[0], created_at=row[2], seq=seq, hash=digest))

    now = timezone.now()
    signed = keys.sign({"type": "checkpoint", "tenant": tenant, "at": timestamp(now), "seq": seq, "hash": digest})
    fields = {name: signed[name] for name in ("seq", "hash", "key", "signature")}
    try:
        with transaction.atomic():
            insert([Checkpoint(tenant_id=tenant_id, created_at=now, after=after, **fields)])
            update(events, ["seq", "hash"])
            transaction.on_commit(lambda: _keep_outside(tenant_id, signed))
    except IntegrityError:
        if head(tenant_id) == start:
            raise Tampered(f"Event {after + 1} cannot be sealed: a forged checkpoint has taken its place.") from None
        return True  # another sealer got there first
    return len(rows) == _BATCH


def _keep_outside(tenant_id: UUID, checkpoint: Statement) -> None:
    with FileLock(home() / "checkpoints.lock"):
        kept = chain.anchor(tenant_id)
        if not kept or kept["seq"] < checkpoint["seq"]:
            write_private(chain.anchor_path(tenant_id), canonical(checkpoint) + b"\n")
