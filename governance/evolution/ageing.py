"""What time does to memories: they expire, and those long unused lose rank."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from governance.access.principals import system
from governance.lifecycle import states
from governance.lifecycle.jobs import AGAIN, Again, tenants_with
from governance.models import Job, Memory, Recall, RecallHit, Status, Tenant, Watermark
from governance.models.base import TenantId
from governance.models.prepared import update

_EXPIRED_AT_ONCE = 20
_RECALLS_AT_ONCE = 50
_USE = "last_use"
_USE_DELAY = timedelta(minutes=10)  # so that recalls are taken in batches, and all have committed
_USE_PRECISION = timedelta(hours=12)


def _lapsed(tenant_id: TenantId, now: datetime) -> QuerySet[Memory]:
    return Memory.objects.filter(tenant_id=tenant_id, status=Status.ACTIVE, valid_to__lte=now)


def tenants_to_expire(now: datetime) -> list[UUID]:
    return tenants_with(_lapsed(OuterRef("id"), now))


def expire_some(job: Job) -> Again | None:
    """Recall has stopped returning them already; this brings their state, cases and repeats into line."""
    lapsed = list(_lapsed(job.tenant_id, timezone.now())[:_EXPIRED_AT_ONCE])
    states.expire(system(job.tenant), lapsed)
    return AGAIN if lapsed else None


def tenants_with_new_use(now: datetime) -> list[UUID]:
    mark = Watermark.objects.filter(tenant=OuterRef("id"), name=_USE).values("at")
    tenants = Tenant.objects.annotate(noted=Coalesce(Subquery(mark), Value(Watermark.NEVER)))
    recalls = Recall.objects.filter(tenant=OuterRef("id"), created_at__gt=OuterRef("noted"))
    return tenants_with(recalls.filter(created_at__lt=now - 2 * _USE_DELAY), tenants)


def note_use(job: Job) -> Again | None:
    """Copy last use from the record of recalls, so that a recall itself need not write to its memories."""
    mark, _ = Watermark.objects.get_or_create(tenant=job.tenant, name=_USE, defaults={"at": Watermark.NEVER})
    recalls = Recall.objects.filter(
        tenant=job.tenant, created_at__gt=mark.at, created_at__lt=timezone.now() - _USE_DELAY
    )
    times = dict(recalls.order_by("created_at").values_list("id", "created_at")[:_RECALLS_AT_ONCE])
    if not times:
        return None
    hits = (
        RecallHit.objects.filter(recall_id__in=list(times)).order_by("recall_id").values_list("memory_id", "recall_id")
    )
    used = {memory_id: times[recall_id] for memory_id, recall_id in hits}
    out_of_date = Q(last_used_at=None) | Q(last_used_at__lt=max(times.values()) - _USE_PRECISION)
    with transaction.atomic():
        if memories := states.locked(Memory.objects.filter(out_of_date, id__in=list(used))):
            for memory in memories:
                memory.last_used_at = used[memory.id]
            update(memories, ["last_used_at", "revision"])
        Watermark.objects.filter(id=mark.id).update(at=max(times.values()))
    return AGAIN
