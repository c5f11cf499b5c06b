"""Changing a tenant's embedding model: embed everything, try the fixtures, and only then switch."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.principals import Can, Principal, system
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.evaluation.checking import Conditions, would_start_failing
from governance.evaluation.runs import start_run
from governance.evolution.reembedding import SETTLING, SLICE, embed_some, lacking, lock_model
from governance.inference.vectors import MODELS_VARIABLE, allowed_models, embed
from governance.lifecycle import jobs
from governance.models import UNDER_WAY, ChangeState, Fixture, Job, JobState, ModelChange, Tenant

KIND = "change_model"


def changes(principal: Principal) -> QuerySet[ModelChange]:
    require_whole_tenant(principal)
    return gate.tenant_rows(principal, ModelChange, Can.ADMINISTER).select_related("job")


@transaction.atomic
def start_change(principal: Principal, model: str, *, force: bool = False) -> Job:
    """It takes the place of a change that is under way, whose vectors it uses if the model is the same."""
    require_whole_tenant(principal)
    if model not in allowed_models():
        raise Invalid(f"model: choose {' or '.join(allowed_models())}. The operator lists others in {MODELS_VARIABLE}.")
    previous = lock_model(principal.tenant_id)
    if model == previous:
        raise Conflict("The tenant already uses this model.")
    _call_off(principal)
    job = jobs.enqueue(principal, KIND)
    change = ModelChange.objects.create(
        tenant=principal.tenant, model=model, previous=previous, force=force, requested_by=principal.ref, job=job
    )
    record(principal, "model_change.requested", change.id, reason="forced" if force else "")
    return job


@transaction.atomic
def cancel_change(principal: Principal) -> None:
    require_whole_tenant(principal)
    lock_model(principal.tenant_id)
    if not _call_off(principal):
        raise Conflict("No change of model is under way.")


def _call_off(principal: Principal) -> bool:
    change, now = changes(principal).filter(state__in=UNDER_WAY).first(), timezone.now()
    if change:
        changes(principal).filter(id=change.id).update(state=ChangeState.CANCELLED, ended_at=now, tidy_at=now)
        if change.job and change.job.state == JobState.FAILED:
            change.job.delete()  # nothing is left to retry
        record(principal, "model_change.cancelled", change.id)
    return bool(change)


def advance(job: Job) -> jobs.Again | dict[str, Any]:
    """What is left to do is whatever lacks a vector, so it can stop anywhere and start again."""
    change = ModelChange.objects.get(job=job)
    if change.state != ChangeState.EMBEDDING:
        return {"outcome": change.state}
    waiting, after = lacking(job.tenant_id, change.model), job.result.get("after")
    if job.total is None:
        embed(change.model, ["A trial sentence."])  # with no memories, nothing else would show that it works
        jobs.report(job, progress=0, total=waiting.count())
    page = embed_some(waiting.filter(id__gt=after) if after else waiting, change.model)
    done, more = job.progress + len(page), len(page) == SLICE
    jobs.report(job, progress=done, total=max(job.total or 0, done), result={"after": str(page[-1].id)} if more else {})
    if more or after:  # at the end, look from the start for what was written or redacted meanwhile
        return jobs.AGAIN

    # Force asks nothing of the model in use, which may be the endpoint that has stopped answering.
    broken = () if change.force else would_start_failing(Conditions(system(job.tenant), change.model))
    failing = [str(each.fixture.id) for each in broken]
    ours = ModelChange.objects.filter(id=change.id, state=ChangeState.EMBEDDING)
    if failing:
        ours.update(state=ChangeState.BLOCKED, failing=failing)
    else:
        while ours.exists() and len(embed_some(waiting, change.model)) == SLICE:
            pass
        _switch(change, ours)
        embed_some(waiting, change.model)  # what was written just before the switch
    change.refresh_from_db()
    return {"outcome": change.state}


@transaction.atomic
def _switch(change: ModelChange, ours: QuerySet[ModelChange]) -> None:
    lock_model(change.tenant_id)
    now, principal = timezone.now(), system(change.tenant)
    if ours.update(state=ChangeState.SWITCHED, ended_at=now, tidy_at=now + SETTLING):
        Tenant.objects.filter(id=change.tenant_id).update(embedding_model=change.model)
        record(principal, "model_change.switched", change.id)
        if Fixture.objects.filter(tenant_id=change.tenant_id).exists():
            start_run(principal)


def describe_model(principal: Principal) -> dict[str, Any]:
    latest, change = changes(principal).order_by("id").last(), None
    if latest:
        change = {name: getattr(latest, name) for name in ("model", "state", "failing", "created_at", "ended_at")}
        change["job"] = jobs.describe_job(latest.job) if latest.job else None
    model = Tenant.objects.get(id=principal.tenant_id).embedding_model
    return {"model": model, "allowed": allowed_models(), "change": change}
