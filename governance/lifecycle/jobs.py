"""Asking for background work. The job table is the queue; the broker is only its doorbell."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, QuerySet
from django.utils import timezone

from governance.access.principals import Can, Principal
from governance.models import Job, Tenant

logger = logging.getLogger(__name__)


class Again(Enum):
    AGAIN = "again"


# Returned by a handler that has done one slice of its work, so that other tenants get a turn.
AGAIN = Again.AGAIN

Handler = Callable[[Job], dict[str, Any] | Again | None]
Due = Callable[[datetime], Iterable[UUID]]


@dataclass(frozen=True)
class Work:
    """One kind of job, listed in the `WORK` of a package's `background` module.

    `run` must be safe to repeat. With `due`, the kind is a chore: nobody asks for it, and it runs for each tenant
    that `due` names. That is asked every `every` seconds, so it must be a cheap read. A kind that `calls_out` may
    wait for a language model or another server, so a worker never gives all its threads to those. A chore that
    `patrols` looks somewhere else each time it is asked, so only the worker asks it.
    """

    kind: str
    label: str
    run: Handler
    due: Due | None = None
    every: float = 1
    calls_out: bool = False
    patrols: bool = False


@cache
def registry() -> dict[str, Work]:
    found = sorted(Path(__file__).parents[1].glob("*/background.py"))
    modules = [import_module(f"governance.{path.parent.name}.background") for path in found]
    return {work.kind: work for module in modules for work in module.WORK}


def tenants_with(rows: QuerySet[Any], tenants: QuerySet[Tenant] | None = None) -> list[UUID]:
    """For a chore's `due`: `rows` is filtered by `OuterRef("id")`, so it costs one index probe a tenant."""
    among = Tenant.objects.all() if tenants is None else tenants
    return list(among.filter(Exists(rows)).values_list("id", flat=True))


def enqueue(principal: Principal, kind: str, *, run_at: datetime | None = None, **arguments: Any) -> Job:
    """Call inside the transaction that makes the work necessary. Arguments are JSON: ids and options, never text."""
    job = Job.objects.create(
        tenant=principal.tenant,
        kind=kind,
        arguments=arguments,
        requested_by=principal.ref,
        run_at=run_at or timezone.now(),
    )
    transaction.on_commit(ring)
    return job


def ring() -> None:
    from memory_admin.celery import app

    try:
        app.send_task("governance.work", retry=False)
    except Exception as error:
        logger.warning("The broker is unreachable (%s); the job waits for the next tick.", type(error).__name__)


def report(job: Job, *, progress: int, total: int | None = None, result: dict[str, Any] | None = None) -> None:
    """Save progress. Call inside the slice's own transaction, and `result` can hold where to resume."""
    job.progress = progress
    job.total = job.total if total is None else total
    job.result = job.result if result is None else result
    job.save(update_fields=["progress", "total", "result"])


def visible_jobs(principal: Principal) -> QuerySet[Job]:
    """Admins see all of the tenant's jobs; others, those that they asked for."""
    jobs = Job.objects.filter(tenant_id=principal.tenant_id)
    return jobs if principal.can(Can.ADMINISTER) else jobs.filter(requested_by=principal.ref)


def describe_job(job: Job) -> dict[str, Any]:
    fields = ("id", "kind", "state", "progress", "total", "created_at", "finished_at")
    return job.result | {name: getattr(job, name) for name in fields} | {"job_id": job.id, "error": job.error or None}
