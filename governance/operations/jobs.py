"""What an admin sees of background work, and can do about it."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.principals import Can, Principal
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.lifecycle.jobs import registry, ring
from governance.lifecycle.worker import backlog, requeue
from governance.models import Job, JobState


def all_jobs(principal: Principal) -> QuerySet[Job]:
    return gate.tenant_rows(principal, Job, Can.ADMINISTER)


def label_of(kind: str) -> str:
    return registry()[kind].label


def chores() -> dict[str, str]:
    return {work.kind: work.label for work in registry().values() if work.due}


def summary(principal: Principal) -> dict[str, Any]:
    jobs = all_jobs(principal)
    totals = backlog(principal.tenant_id)
    due = Q(state=JobState.RUNNING) | Q(state=JobState.QUEUED) & (Q(run_at__lte=timezone.now()) | Q(attempts__gt=0))
    states = {state: Count("id", filter=Q(state=state)) for state in (JobState.QUEUED.value, JobState.RUNNING.value)}
    return totals | jobs.exclude(state=JobState.DONE).aggregate(oldest=Min("created_at", filter=due), **states)


@transaction.atomic
def retry(principal: Principal, job_id: UUID) -> Job:
    """A failed job goes on from where it stopped, and one that is waiting waits no longer."""
    job = gate.one(all_jobs(principal), job_id)
    if job.requested_by != principal.ref:
        require_whole_tenant(principal)
    if job.state not in (JobState.FAILED, JobState.QUEUED):
        raise Conflict(f"This job is {job.state}. Only one that has failed or is waiting can be run now.")
    return _hurry(principal, job, "job.retried")


@transaction.atomic
def run_chore(principal: Principal, kind: str) -> Job:
    require_whole_tenant(principal)
    if kind not in chores():
        raise Invalid(f"kind: choose from {', '.join(chores())}")
    defaults = {"tenant": principal.tenant, "kind": kind, "requested_by": principal.ref}
    job, _ = Job.objects.get_or_create(once=f"{kind}:{principal.tenant_id}", defaults=defaults)
    return _hurry(principal, job, "chore.started")


def _hurry(principal: Principal, job: Job, action: str) -> Job:
    requeue(job)
    record(principal, action, job.id, reason=job.kind)
    transaction.on_commit(ring)
    job.refresh_from_db()
    return job
