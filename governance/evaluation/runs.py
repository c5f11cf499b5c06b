"""Running all of a tenant's fixtures, and keeping the results."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal, system
from governance.audit.record import record
from governance.evaluation.checking import FAILED, OUTDATED, PASSED, Checked, check, today
from governance.evaluation.fixtures import (
    NewFixture,
    draft_fixture,
    get_fixture,
    record_fixture_view,
    save_fixtures,
    visible_fixtures,
    with_parts,
)
from governance.lifecycle import jobs
from governance.models import Fixture, FixtureResult, FixtureRun, Job, Tenant

KIND = "run_fixtures"
INTERVAL = timedelta(hours=6)
_KEPT = timedelta(days=90)
_SLICE = 25


def add_fixture(principal: Principal, new: NewFixture) -> Checked:
    """It is tried at once, so that its maker sees whether it passes."""
    (saved,) = save_fixtures(principal, [draft_fixture(principal, new)])
    checked = check(get_fixture(principal, saved.id), today(principal.tenant))
    _note_outcome(checked)
    return checked


def _note_outcome(checked: Checked) -> bool:
    """False if the fixture has been deleted meanwhile."""
    now = timezone.now()
    fields = {"outcome": checked.outcome, "checked_at": now} | ({"passed_at": now} if checked.outcome == PASSED else {})
    vars(checked.fixture).update(fields)
    return bool(Fixture.objects.filter(id=checked.fixture.id).update(**fields))


@transaction.atomic
def start_run(principal: Principal) -> Job:
    """The run has the id of its job."""
    principal.require(Can.REVIEW)
    tenant, job = Tenant.objects.get(id=principal.tenant_id), jobs.enqueue(principal, KIND)
    settings = {"model": tenant.embedding_model, "policy_version": tenant.policy_version}
    FixtureRun.objects.create(id=job.id, tenant=tenant, started_by=principal.ref, **settings)
    record(principal, "fixtures.run", job.id)
    return job


def run_some(job: Job) -> jobs.Again | None:
    fixtures = Fixture.objects.filter(tenant=job.tenant)
    results, run = FixtureResult.objects.filter(run_id=job.id), FixtureRun.objects.filter(id=job.id)
    waiting = fixtures.exclude(Exists(results.filter(fixture=OuterRef("id"))))
    page = list(with_parts(waiting).order_by("id")[:_SLICE])
    if not page or not run.exists():
        run.update(finished_at=timezone.now())
        return None
    checks = [check(fixture, today(job.tenant)) for fixture in page]
    with transaction.atomic():
        for checked in checks:
            regressed = checked.fixture.outcome == PASSED and checked.outcome == FAILED
            if _note_outcome(checked):
                found = {"tenant": job.tenant, "outcome": checked.outcome, "causes": checked.causes}
                _, is_new = FixtureResult.objects.get_or_create(run_id=job.id, fixture=checked.fixture, defaults=found)
                if regressed and is_new:
                    run.update(regressions=F("regressions") + 1)
        jobs.report(job, progress=results.count(), total=fixtures.count())
    return jobs.AGAIN


def tenants_due(now: datetime) -> list[UUID]:
    recent = FixtureRun.objects.filter(tenant=OuterRef("id"), created_at__gt=now - INTERVAL)
    tenants = Tenant.objects.filter(~Exists(recent), suspended=False)
    return jobs.tenants_with(Fixture.objects.filter(tenant=OuterRef("id")), tenants)


def run_on_schedule(job: Job) -> None:
    for old in FixtureRun.objects.filter(tenant=job.tenant, created_at__lt=timezone.now() - _KEPT):
        old.delete()
    if Fixture.objects.filter(tenant=job.tenant).exists():
        start_run(system(job.tenant))


def visible_runs(principal: Principal) -> QuerySet[FixtureRun]:
    return gate.tenant_rows(principal, FixtureRun, Can.REVIEW)


def visible_results(principal: Principal) -> QuerySet[FixtureResult]:
    rows = gate.tenant_rows(principal, FixtureResult, Can.REVIEW)
    return rows if principal.read.everything else rows.filter(fixture__in=visible_fixtures(principal))


def describe_runs(principal: Principal, runs: list[FixtureRun]) -> list[dict[str, Any]]:
    """Counting only the fixtures that the principal may see."""
    tallies = visible_results(principal).filter(run__in=runs).values_list("run_id", "outcome").annotate(Count("id"))
    counts = {(run_id, outcome): count for run_id, outcome, count in tallies}
    fields = ("id", "created_at", "finished_at", "model", "policy_version")
    return [
        {name: getattr(run, name) for name in fields}
        | {outcome.value: counts.get((run.id, outcome), 0) for outcome in (PASSED, FAILED, OUTDATED)}
        for run in runs
    ]


def run_report(principal: Principal, run_id: UUID) -> dict[str, Any]:
    run = gate.one(visible_runs(principal), run_id)
    results = visible_results(principal).filter(run=run).exclude(outcome=PASSED).order_by("outcome", "fixture_id")
    problems = list(results.values("fixture_id", "outcome", "causes", query=F("fixture__query")))
    record_fixture_view(principal, [each["fixture_id"] for each in problems])
    return describe_runs(principal, [run])[0] | {"problems": problems}
