"""Running jobs: claimed with a lease, retried, and shared fairly between tenants."""

import logging
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import Error, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from governance.access.principals import SYSTEM
from governance.audit.requests import new_request_id
from governance.errors import RateLimited, Refusal
from governance.inference.endpoint import Declined
from governance.lifecycle.jobs import AGAIN, Work, registry
from governance.lifecycle.turns import long_turn
from governance.models import Job, JobState

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 4
_SHORTEST_REST, _LONGEST_REST = timedelta(seconds=30), timedelta(hours=1)
_UNFINISHED = (JobState.QUEUED, JobState.RUNNING)

_last_asked: dict[str, float] = {}


def step(calling_out: threading.Semaphore | None = None) -> bool:
    """Do one job, or a slice of one. False if none is due. A worker's threads share `calling_out`."""
    schedule_chores()
    return run_next(calling_out)


def drain() -> None:
    """Do all that is due without waiting for any chore's interval, for commands that have no worker beside them."""
    _last_asked.clear()
    while step():
        _last_asked.clear()


def schedule_chores() -> None:
    for chore in registry().values():
        if chore.due and time.monotonic() - _last_asked.get(chore.kind, -chore.every) >= chore.every * 0.9:
            _last_asked[chore.kind] = time.monotonic()
            try:
                for tenant_id in set(chore.due(timezone.now())):
                    _schedule(chore, tenant_id)
            except Exception:  # one chore's fault must not stop the others, sealing least of all
                logger.exception("Could not schedule %s", chore.kind)


def _schedule(chore: Work, tenant_id: UUID) -> None:
    defaults = {"tenant_id": tenant_id, "kind": chore.kind, "requested_by": SYSTEM}
    Job.objects.get_or_create(once=f"{chore.kind}:{tenant_id}", defaults=defaults)


def requeue(job: Job) -> None:
    waiting = Job.objects.filter(id=job.id, state__in=(JobState.FAILED, JobState.QUEUED))
    waiting.update(state=JobState.QUEUED, attempts=0, run_at=timezone.now(), finished_at=None, retry_at=None)


def _claimable(now: datetime) -> QuerySet[Job]:
    return Job.objects.filter(Q(state__in=_UNFINISHED, run_at__lte=now) | Q(state=JobState.FAILED, retry_at__lte=now))


def run_next(calling_out: threading.Semaphore | None = None) -> bool:
    """Run the oldest job of a tenant and kind picked at random, so that no backlog starves another."""
    due = _claimable(timezone.now())
    lanes = list(due.values_list("tenant_id", "kind").distinct())
    random.shuffle(lanes)
    for tenant_id, kind in lanes:
        permit = calling_out if calling_out and registry()[kind].calls_out else threading.Semaphore()
        if permit.acquire(blocking=False):
            try:
                lane = due.filter(tenant_id=tenant_id, kind=kind).order_by("id")
                if job_id := lane.values_list("id", flat=True).first():
                    run(job_id)
            finally:
                permit.release()
            return True
    return False


def finish(job: Job, timeout: float = float("inf")) -> Job:
    """Run a job here, or wait for the worker that has it. Returns it as it stands at the end or the timeout."""
    deadline = time.monotonic() + timeout
    with suppress(RateLimited), long_turn(job, timeout):
        while job.state in _UNFINISHED and time.monotonic() < deadline:
            if not run(job.id):
                time.sleep(0.02)
            job.refresh_from_db()
    return job


def run(job_id: UUID) -> bool:
    """False if the job is not due, or someone else has it."""
    now = timezone.now()
    claim = _claimable(now).filter(id=job_id)
    _rest_if_always_cut_short(claim, now)
    leased = {"run_at": now + LEASE, "attempts": F("attempts") + 1, "finished_at": None, "retry_at": None}
    if not claim.update(state=JobState.RUNNING, **leased):
        return False
    job = Job.objects.select_related("tenant").get(id=job_id)
    # A worker that outlived its lease must not overwrite what its successor reports.
    ours = Job.objects.filter(id=job.id, state=JobState.RUNNING, attempts=job.attempts)
    work = registry()[job.kind]
    try:
        with new_request_id(), _renewing(ours):
            result = work.run(job)
    except Exception as error:
        ours.update(**_after_failure(job, work, error))
        return True
    if result is AGAIN:
        ours.update(state=JobState.QUEUED, run_at=timezone.now(), attempts=0, error="")
    elif work.due:
        ours.delete()
    else:
        outcome = job.result if result is None else result
        ours.update(state=JobState.DONE, result=outcome, error="", finished_at=timezone.now())
    return True


def _rest_if_always_cut_short(claim: QuerySet[Job], now: datetime) -> None:
    """A job that kills its worker would otherwise take all other work down with it at the end of each lease."""
    abandoned = claim.filter(state=JobState.RUNNING, attempts__gte=MAX_ATTEMPTS)
    for created_at in abandoned.values_list("created_at", flat=True):
        cause = "The worker stopped while it ran this job. It may have run out of memory."
        abandoned.update(state=JobState.FAILED, error=cause, finished_at=now, retry_at=now + _rest(now - created_at))


def _after_failure(job: Job, work: Work, error: Exception) -> dict[str, Any]:
    if isinstance(error, Refusal):
        cause, hopeless = str(error), error.status < 500 or isinstance(error, Declined)
    else:
        # Other exceptions' messages may quote the text that was being handled.
        cause, hopeless = f"Unexpected {type(error).__name__}; the worker's log says where.", False
        logger.error("Job %s failed", job.id, exc_info=error)
    now = timezone.now()
    if not hopeless and job.attempts < MAX_ATTEMPTS:
        return {"state": JobState.QUEUED, "error": cause, "run_at": now + timedelta(seconds=2**job.attempts)}
    rest = _rest(now - job.created_at) if work.calls_out else _SHORTEST_REST
    retry_at = None if hopeless and not work.due else now + rest
    return {"state": JobState.FAILED, "error": cause, "finished_at": now, "retry_at": retry_at}


def _rest(age: timedelta) -> timedelta:
    """What may cost money or stop the worker is tried ever more rarely."""
    return min(max(age / 4, _SHORTEST_REST), _LONGEST_REST)


@contextmanager
def _renewing(ours: QuerySet[Job]) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(Error):  # the next try may still be in time
                ours.update(run_at=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def backlog(tenant_id: UUID) -> dict[str, int]:
    """Pending counts what is due and unfinished. Chores that no worker has noticed yet are scheduled now."""
    now, jobs = timezone.now(), Job.objects.filter(tenant_id=tenant_id)
    before = _count_pending(jobs)  # a job that ends meanwhile may make a chore due that was already asked
    for chore in registry().values():
        if chore.due and not chore.patrols and tenant_id in set(chore.due(now)):
            _schedule(chore, tenant_id)
    return {
        "pending_jobs": max(before, _count_pending(jobs)),
        "failed_jobs": jobs.filter(state=JobState.FAILED).count(),
    }


def _count_pending(jobs: QuerySet[Job]) -> int:
    not_yet_due = {"state": JobState.QUEUED, "attempts": 0, "run_at__gt": timezone.now()}
    return jobs.filter(state__in=_UNFINISHED).exclude(**not_yet_due).count()
