import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from governance.errors import Invalid, RateLimited, Unavailable
from governance.lifecycle import turns, worker
from governance.lifecycle.jobs import Work, enqueue, registry
from governance.models import JobState
from tests.cast import ok
from tests.server import wait_until


@pytest.fixture
def job_of(acme, monkeypatch):
    def make(run, **options):
        kind = uuid4().hex
        monkeypatch.setitem(registry(), kind, Work(kind, "A test", run, **options))
        return enqueue(acme.operator, kind)

    return make


def work_for(minutes, clock):
    for _ in range(minutes * 3):
        while worker.run_next():
            pass
        clock.shift(timedelta(seconds=20))


def test_a_job_that_failed_in_an_outage_is_done_after_it_unattended(acme, job_of):
    calls, outage = [], [Unavailable("The language model is down.")]

    def run(job):
        calls.append(job)
        for error in outage:
            raise error

    job = job_of(run, calls_out=True)
    with time_machine.travel(timezone.now()) as clock:
        work_for(30, clock)
        assert ok(acme.admin.get(f"/jobs/{job.id}"))["error"] == "The language model is down."
        assert ok(acme.admin.get("/status"))["failed_jobs"] == 1
        assert len(calls) < 25
        outage.clear()
        work_for(8, clock)
    assert ok(acme.admin.get(f"/jobs/{job.id}"))["state"] == "done"


def test_a_job_that_cannot_succeed_is_tried_once(job_of):
    def run(job):
        raise Invalid("No.")

    job = job_of(run)
    with time_machine.travel(timezone.now()) as clock:
        work_for(2, clock)
    job.refresh_from_db()
    assert (job.state, job.attempts) == (JobState.FAILED, 1)


def test_a_job_that_keeps_killing_its_worker_shows_as_failed_and_is_tried_ever_more_rarely(acme, job_of):
    deaths, fatal = [], [SystemExit]

    def run(job):
        for death in fatal:
            deaths.append(job)
            raise death

    job = job_of(run)
    with time_machine.travel(timezone.now()) as clock:
        for _ in range(90):
            with suppress(SystemExit):
                worker.run_next()
            clock.shift(timedelta(seconds=20))
        assert len(deaths) < 25
        assert "The worker stopped" in ok(acme.admin.get(f"/jobs/{job.id}"))["error"]
        fatal.clear()
        work_for(10, clock)
    assert ok(acme.admin.get(f"/jobs/{job.id}"))["state"] == "done"


def test_asking_for_the_status_does_not_move_a_patrol_on(acme, monkeypatch):
    asked = []
    patrol = Work("patrol", "A test", print, lambda now: asked.append(now) or [], patrols=True)
    monkeypatch.setitem(registry(), patrol.kind, patrol)
    ok(acme.admin.get("/status"))
    assert not asked
    worker.drain()
    assert asked


def test_the_status_is_not_idle_between_a_job_and_the_chore_that_it_makes_due(acme, job_of, monkeypatch):
    worker.drain()
    done = []
    job = job_of(lambda job: done.append(job.tenant_id))

    def due(now):
        answer = list(done)
        worker.run(job.id)  # it ends just after the chore was asked
        return answer

    monkeypatch.setitem(registry(), "sequel", Work("sequel", "A test", print, due))
    assert worker.backlog(acme.tenant.id)["pending_jobs"] == 1
    assert done


def test_other_work_goes_on_while_every_permit_to_call_out_is_taken(job_of):
    done = []
    job_of(lambda job: done.append("outside"), calls_out=True)
    job_of(lambda job: done.append("local"))
    permits = threading.Semaphore(0)
    while worker.run_next(permits):
        pass
    assert done == ["local"]

    permits.release()
    assert worker.run_next(permits)
    assert done == ["local", "outside"]
    assert permits.acquire(blocking=False)


def test_one_tenants_long_requests_wait_for_each_other_and_not_another_tenants(monkeypatch):
    monkeypatch.setattr(turns, "MOST_QUEUED", turns.MOST_RUNNING + 1)
    busy, quiet = SimpleNamespace(tenant_id=uuid4()), SimpleNamespace(tenant_id=uuid4())

    def take_turn(asker, patience=60):
        with turns.long_turn(asker, patience):
            return "done"

    with ThreadPoolExecutor() as pool:
        with ExitStack() as running:
            for _ in range(turns.MOST_RUNNING):
                running.enter_context(turns.long_turn(busy))
            with pytest.raises(RateLimited, match="still running"):
                pool.submit(take_turn, busy, 0).result()
            waiting = pool.submit(take_turn, busy)
            wait_until(lambda: turns._queued[busy.tenant_id] == turns.MOST_QUEUED)
            with pytest.raises(RateLimited, match="Too many"):
                take_turn(busy)
            assert take_turn(quiet) == "done"
            assert not waiting.done()
        assert waiting.result() == "done"
