"""Giving memories another model's vectors, and deleting those of models that are no longer used."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from governance.inference.names import DEFAULT_MODEL
from governance.inference.vectors import embed
from governance.lifecycle import states
from governance.lifecycle.jobs import AGAIN, Again, report
from governance.models import UNDER_WAY, ChangeState, Embedding, Job, Memory, ModelChange, Status, Tenant
from governance.models.prepared import insert, update
from governance.storage.stores import store
from governance.storage.terms import quantise

SLICE = 64
# For this long after a switch, a request that began before it may still write or read the earlier model's vectors.
SETTLING = timedelta(minutes=15)


def lock_model(tenant_id: UUID) -> str:
    """The tenant's model. No change of it starts or ends until this transaction does. Lock scopes first."""
    tenant = Tenant.objects.filter(id=tenant_id)
    tenant.update(embedding_model=F("embedding_model"))
    return tenant.get().embedding_model


def lacking(tenant_id: UUID, model: str) -> QuerySet[Memory]:
    has_vector = Exists(Embedding.objects.filter(memory=OuterRef("id"), model=model))
    return Memory.objects.filter(~has_vector, tenant_id=tenant_id).exclude(status=Status.ERASED)


def embed_some(memories: QuerySet[Memory], model: str) -> list[Memory]:
    """One slice, oldest first. Returns those that it tried."""
    page = list(memories.select_related("scope").order_by("id")[:SLICE])
    if page:
        vectors = embed(model, [memory.text for memory in page])
        _store(page, model, {memory.text: quantise(each) for memory, each in zip(page, vectors, strict=True)})
    return page


@transaction.atomic
def _store(page: list[Memory], model: str, by_text: dict[str, bytes]) -> None:
    """While the model ran, a memory may have been erased or redacted, or the change called off."""
    tenant_id, fresh = page[0].tenant_id, states.locked(page)
    if model not in _models_in_use(tenant_id):
        return
    wanted = set(lacking(tenant_id, model).filter(id__in=[memory.id for memory in page]).values_list("id", flat=True))
    if memories := [memory for memory in fresh if memory.id in wanted and memory.text in by_text]:
        embeddings = [Embedding(memory=memory, model=model, vector=by_text[memory.text]) for memory in memories]
        insert(embeddings)
        store().save(embeddings)
        update(memories, ["revision"])  # so that cached indexes fetch these rows, without being rebuilt


def _settling(now: datetime) -> QuerySet[ModelChange]:
    return ModelChange.objects.filter(state=ChangeState.SWITCHED, tidy_at__gt=now)


def _models_in_use(tenant_id: UUID) -> set[str]:
    current = lock_model(tenant_id)
    coming = ModelChange.objects.filter(tenant_id=tenant_id, state__in=UNDER_WAY).values_list("model", flat=True)
    going = _settling(timezone.now()).filter(tenant_id=tenant_id).values_list("previous", flat=True)
    return {DEFAULT_MODEL, current, *coming, *going}


def _late_writes(change: ModelChange) -> QuerySet[Memory]:
    recent = (change.ended_at or change.created_at) - SETTLING
    return lacking(change.tenant_id, change.tenant.embedding_model).filter(created_at__gte=recent)


def tenants_to_tidy(now: datetime) -> list[UUID]:
    ended = ModelChange.objects.filter(tidy_at__isnull=False).select_related("tenant")
    return [each.tenant_id for each in ended if (each.tidy_at or now) <= now or _late_writes(each).exists()]


def tidy(job: Job) -> Again | None:
    """Embed what was being written during a switch. Once all has settled, delete the vectors that nothing reads."""
    now, model = timezone.now(), job.tenant.embedding_model
    for change in _settling(now).filter(tenant=job.tenant):
        if embed_some(_late_writes(change), model):
            return AGAIN
    # A change that settles while this job sweeps gets a sweep of its own.
    settled = ModelChange.objects.filter(tenant=job.tenant, tidy_at__lte=job.created_at)
    if not settled.exists():
        return None
    if "after" not in job.result and embed_some(lacking(job.tenant_id, model), model):
        return AGAIN
    if _delete_abandoned(job):
        return AGAIN
    settled.update(tidy_at=None)
    return None


def _delete_abandoned(job: Job) -> bool:
    """Among the next few memories. False if there are no more."""
    memories = Memory.objects.filter(tenant=job.tenant).only("id").order_by("id")
    after = job.result.get("after")
    page = list((memories.filter(id__gt=after) if after else memories)[: 4 * SLICE])
    if not page:
        return False
    with transaction.atomic():
        Embedding.objects.filter(memory__in=page).exclude(model__in=_models_in_use(job.tenant_id)).delete()
        report(job, progress=job.progress + len(page), result={"after": str(page[-1].id)})
    return True
