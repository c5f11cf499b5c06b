"""Removing what has outlived the policy's periods. It runs hourly, and passes over what is under a hold."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import chain
from typing import Any
from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.access.principals import Principal, system
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.erasure import queries
from governance.erasure.holds import RETENTION_MARKS, held
from governance.erasure.reach import with_kin
from governance.erasure.running import count, finish
from governance.erasure.sweeping import paced, to_delete
from governance.erasure.wiping import SLICE, mask, wipe_memories, wipe_queries
from governance.lifecycle import states
from governance.models import (
    ONCE_TRUE,
    Episode,
    Erasure,
    ErasureKind,
    ErasureState,
    Evidence,
    Job,
    JobState,
    Memory,
    Message,
    Recall,
    Status,
    Submission,
    Tenant,
    Transition,
    Watermark,
    WriteReceipt,
)
from governance.models.paging import slices
from memory_admin.home import folder

INTERVAL = timedelta(hours=1)
_LAST_RUN = "retention"
_RETRY_WINDOW = timedelta(days=1)
_JOBS_KEPT = timedelta(days=90)


def tenants_due(now: datetime) -> list[UUID]:
    recent = Watermark.objects.filter(tenant=OuterRef("id"), name=_LAST_RUN, at__gt=now - INTERVAL)
    tenants = Tenant.objects.filter(~Exists(recent), created_at__lt=now - INTERVAL, deleted_at=None)
    return list(tenants.values_list("id", flat=True))


def apply_retention(job: Job) -> None:
    principal, now = system(job.tenant), timezone.now()
    policy = principal.policy
    _erase_memories(principal)
    counts = Counter(
        queries=_wipe_old_queries(job.tenant, now - timedelta(days=policy.query_days)),
        messages=_trim_transcripts(job.tenant, now - timedelta(days=policy.transcript_days)),
        files=_delete_old_exports(job.tenant, now - timedelta(days=policy.export_days)),
    )
    if +counts:
        record(principal, "retention.applied", job.tenant_id, reason="schedule", **counts)
    _tidy(job.tenant, now)
    _advance(job.tenant, _LAST_RUN, now)


def _erase_memories(principal: Principal) -> None:
    ours = Erasure.objects.filter(tenant=principal.tenant, kind=ErasureKind.RETENTION)
    erasure = ours.filter(state=ErasureState.ERASING).first()  # of a run that was interrupted
    for found in paced(slices(list(_outlived(principal).only("scope_id")), SLICE)):
        with transaction.atomic():
            # One may have been restored since it was found.
            still = _outlived(principal).filter(id__in=[memory.id for memory in states.locked(found)])
            if ids := set(still.values_list("id", flat=True)):
                erasure = erasure or ours.create(
                    tenant=principal.tenant, kind=ErasureKind.RETENTION, requested_by=principal.ref
                )
                ids |= _earlier_wordings(principal.tenant_id, ids)
                count(erasure, wipe_memories(principal, sorted(ids), erasure.id))
    if erasure:
        finish(erasure)


def _outlived(principal: Principal) -> QuerySet[Memory]:
    policy, old = principal.policy, Q()
    for status, days in ((Status.FORGOTTEN, policy.forgotten_days), (Status.REJECTED, policy.rejected_days)):
        cutoff = timezone.now() - timedelta(days=days)
        recent = Transition.objects.filter(memory=OuterRef("id"), created_at__gt=cutoff)
        old |= Q(~Exists(recent), status=status, created_at__lte=cutoff)
    ended = Memory.objects.filter(old, tenant=principal.tenant, status__in=(Status.FORGOTTEN, Status.REJECTED))
    return ended.exclude(scope__in=queries.held_scopes(principal.tenant_id))


def _earlier_wordings(tenant_id: UUID, ids: set[UUID]) -> set[UUID]:
    """Only those that nothing still in use goes back to: rejecting an edit must not cost the original its history."""
    found: set[UUID] = set()
    for memory_id in Memory.objects.filter(id__in=ids, status=Status.FORGOTTEN).values_list("id", flat=True):
        kin = dict(Memory.objects.filter(id__in=with_kin(tenant_id, [memory_id])).values_list("id", "status"))
        in_use = Memory.objects.filter(id__in=list(kin), status__in=ONCE_TRUE).values("lineage")
        replaced = Memory.objects.filter(id__in=list(kin), status=Status.REPLACED).exclude(lineage__in=in_use)
        found.update(replaced.values_list("id", flat=True))
    return found


def _since_last_time(rows: QuerySet[Any], tenant: Tenant, name: str, cutoff: datetime) -> QuerySet[Any]:
    done = Watermark.objects.filter(tenant=tenant, name=name).values_list("at", flat=True).first() or Watermark.NEVER
    return rows.filter(tenant=tenant, created_at__gt=done, created_at__lte=cutoff)


def _advance(tenant: Tenant, name: str, at: datetime) -> None:
    Watermark.objects.update_or_create(tenant=tenant, name=name, defaults={"at": at})


def _wipe_old_queries(tenant: Tenant, cutoff: datetime) -> int:
    old = _since_last_time(Recall.objects.all(), tenant, RETENTION_MARKS[0], cutoff)
    wiped = sum(map(wipe_queries, queries.recalls_where(tenant.id, old, lambda recall: bool(recall.query))))
    _advance(tenant, RETENTION_MARKS[0], cutoff)
    return wiped


def _trim_transcripts(tenant: Tenant, cutoff: datetime) -> int:
    """Keep only the passages that memories cite."""
    unread = Submission.objects.filter(tenant=tenant, created_at__gt=timezone.now() - _RETRY_WINDOW)
    cutoff = min([cutoff, *(at - INTERVAL for at in unread.values_list("created_at", flat=True))])
    old = _since_last_time(Message.objects.all(), tenant, RETENTION_MARKS[1], cutoff)
    trimmed = 0
    for episode in Episode.objects.filter(id__in=old.values("episode_id")).select_related("scope"):
        for part in slices(list(old.filter(episode=episode).values_list("id", flat=True)), 100):
            trimmed += _trim(episode, list(part))
    _advance(tenant, RETENTION_MARKS[1], cutoff)
    return trimmed


@transaction.atomic
def _trim(episode: Episode, message_ids: list[UUID]) -> int:
    lock_scopes([episode.scope])
    if held(episode.tenant_id).cover(episode.scope.name):
        return 0
    cited = defaultdict(list)
    for spans in Evidence.objects.filter(episode=episode).values_list("spans", flat=True):
        for span in spans:
            cited[span["message"]].append((span["start"], span["end"]))
    messages = [message for message in Message.objects.filter(id__in=message_ids) if message.content]
    for message in messages:
        uncited, at = [], 0
        for start, end in [*sorted(cited[message.position]), (len(message.content), len(message.content))]:
            uncited.append((at, max(at, start)))
            at = max(at, end)
        mask(message, uncited)
    return len(messages)


def _delete_old_exports(tenant: Tenant, cutoff: datetime) -> int:
    old = [path for path in (folder("exports") / str(tenant.id)).glob("*") if path.stat().st_mtime < cutoff.timestamp()]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)


def _tidy(tenant: Tenant, now: datetime) -> None:
    """Bookkeeping that holds no content."""
    receipts = WriteReceipt.objects.filter(tenant=tenant, created_at__lt=now - _RETRY_WINDOW)
    finished = Job.objects.filter(tenant=tenant, state=JobState.DONE, finished_at__lt=now - _JOBS_KEPT)
    for rows in chain(to_delete(receipts), to_delete(finished)):
        rows.delete()
    SessionStore.clear_expired()
