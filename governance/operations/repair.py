"""Making lost vectors and search rows again. Without them a memory is stored, but quietly never recalled."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.evolution.reembedding import embed_some, lacking
from governance.inference.names import DEFAULT_MODEL
from governance.lifecycle import states
from governance.lifecycle.jobs import AGAIN, Again, report
from governance.models import Embedding, Job, Memory, Status
from governance.storage.stores import store

_PAGE = 200
_BEFORE_ALL = UUID(int=0)

_patrolled_to = _BEFORE_ALL


def tenants_to_repair(now: datetime) -> list[UUID]:
    """Each call looks at the next page of all memories. Damage is seldom to one row, so its tenant is checked whole."""
    global _patrolled_to
    page = _page_after(Memory.objects.all(), _patrolled_to)
    _patrolled_to = page[-1] if len(page) == _PAGE else _BEFORE_ALL
    vectors = Embedding.objects.filter(memory=OuterRef("id"))
    has_both = Q(Exists(vectors.filter(model=DEFAULT_MODEL))) & Exists(
        vectors.filter(model=OuterRef("tenant__embedding_model"))
    )
    lost_vectors = Memory.objects.filter(~has_both, id__in=page).exclude(status=Status.ERASED)
    return [
        *lost_vectors.values_list("tenant_id", flat=True),
        *_unindexed(page).values_list("memory__tenant_id", flat=True),
    ]


def repair_some(job: Job) -> Again | None:
    page = _page_after(Memory.objects.filter(tenant=job.tenant), job.result.get("after", _BEFORE_ALL))
    if not page:
        return None
    for model in {DEFAULT_MODEL, job.tenant.embedding_model}:
        if embed_some(lacking(job.tenant_id, model).filter(id__in=page), model):
            return AGAIN
    with transaction.atomic():
        if states.locked(Memory.objects.filter(embeddings__in=_unindexed(page))):
            store().save(list(_unindexed(page).select_related("memory")))
        report(job, progress=job.progress + len(page), result={"after": str(page[-1])})
    return AGAIN


def _page_after(memories: QuerySet[Memory], after: UUID) -> list[UUID]:
    return list(memories.filter(id__gt=after).order_by("id").values_list("id", flat=True)[:_PAGE])


def _unindexed(page: list[UUID]) -> QuerySet[Embedding]:
    return store().unindexed(Embedding.objects.filter(memory__in=page))
