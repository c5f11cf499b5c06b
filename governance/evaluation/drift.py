"""Noticing that recall has got worse, and keeping the alerts that stand so that each is announced once."""

import math
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, DateField, Exists, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal, system
from governance.evaluation.fixtures import visible_fixtures
from governance.models import DriftAlert, Fixture, FixtureOutcome, FixtureRun, Job, Outcome, Recall, Tenant, Watermark
from governance.review import exposure

DAYS = 30
RECENT_DAYS = 2  # today and yesterday, against the rest
_LEAST_SAMPLE, _LEAST_RISE, _LEAST_DEVIATIONS = 20, 0.1, 3
_WATCHED, _INTERVAL = "drift", timedelta(hours=1)
_RISES = {"empty": "recalls found nothing", "unhelpful": "feedback was negative"}

Alert = dict[str, Any]  # its kind and figures


def regressed(fixtures: QuerySet[Fixture]) -> QuerySet[Fixture]:
    return fixtures.filter(outcome=FixtureOutcome.FAILED, passed_at__isnull=False)


def daily_counts(principal: Principal) -> list[dict[str, Any]]:
    """For each of the last DAYS days: recalls and the empty ones, feedback and the unhelpful part."""
    first = timezone.now().date() - timedelta(days=DAYS - 1)
    recalls, empty = _by_day(exposure.recalls(principal), first, Q(hit_count=0))
    feedback, unhelpful = _by_day(exposure.feedback(principal), first, ~Q(outcome=Outcome.HELPFUL))
    series = {"recalls": recalls, "empty": empty, "feedback": feedback, "unhelpful": unhelpful}
    dates = [first + timedelta(days=number) for number in range(DAYS)]
    return [{"day": day} | {name: counts[day] for name, counts in series.items()} for day in dates]


def _by_day(rows: QuerySet[Any], first: date, bad: Q) -> tuple[Counter[date], Counter[date]]:
    # TruncDate would call Python for every row on SQLite. A cast keeps the time on Oracle, hence the adding up.
    dated = rows.filter(created_at__gte=datetime.combine(first, time.min, UTC))
    groups = dated.values_list(Cast("created_at", DateField())).annotate(
        whole=Count("*"), part=Count("created_at", filter=bad)
    )
    wholes, parts = Counter[date](), Counter[date]()
    for day, whole, part in groups:
        wholes[day] += whole
        parts[day] += part
    return wholes, parts


def alerts(principal: Principal, days: list[dict[str, Any]]) -> list[Alert]:
    rises = [_rise(days, "empty", "recalls"), _rise(days, "unhelpful", "feedback")]
    return [*_fixture_alerts(principal), *filter(None, rises)]


def known_alerts(principal: Principal) -> list[Alert]:
    """Without counting a month of recalls: rises are as the worker last found them, for those who see every scope."""
    noted = gate.tenant_rows(principal, DriftAlert, Can.REVIEW).filter(kind__in=_RISES)
    rises = [{"kind": each.kind, **each.figures} for each in noted] if principal.read.everything else []
    return [*_fixture_alerts(principal), *rises]


def _fixture_alerts(principal: Principal) -> list[Alert]:
    count = regressed(visible_fixtures(principal)).count()
    return [{"kind": "fixtures", "count": count}] if count else []


def _rise(days: list[dict[str, Any]], part: str, whole: str) -> Alert | None:
    """A share that has risen by enough to matter, and by more than chance explains."""
    earlier, recent = days[:-RECENT_DAYS], days[-RECENT_DAYS:]
    bad_before, all_before = (sum(day[name] for day in earlier) for name in (part, whole))
    bad_now, all_now = (sum(day[name] for day in recent) for name in (part, whole))
    if min(all_before, all_now) < _LEAST_SAMPLE:
        return None
    before, now, overall = bad_before / all_before, bad_now / all_now, (bad_before + bad_now) / (all_before + all_now)
    deviation = math.sqrt(overall * (1 - overall) * (1 / all_before + 1 / all_now))
    if now - before < max(_LEAST_RISE, _LEAST_DEVIATIONS * deviation):
        return None
    return {"kind": part, "count": bad_now, "since": str(recent[0]["day"]), "share": now, "share_before": before}


def sentence(kind: str, figures: dict[str, Any]) -> str:
    if kind in _RISES:
        return (
            f"Since yesterday, {figures['share']:.0%} of {_RISES[kind]}, against {figures['share_before']:.0%} before."
        )
    if figures["count"] == 1:
        return "1 fixture that used to pass now fails."
    return f"{figures['count']:,} fixtures that used to pass now fail."


def tenants_to_watch(now: datetime) -> list[UUID]:
    """After each run of the fixtures, and hourly if there is an alert to end or a past to compare with."""
    tenant = OuterRef("id")
    mark = Watermark.objects.filter(tenant=tenant, name=_WATCHED).values("at")
    tenants = Tenant.objects.filter(suspended=False).annotate(watched=Coalesce(Subquery(mark), Value(Watermark.NEVER)))
    has_run = Exists(FixtureRun.objects.filter(tenant=tenant, finished_at__gt=OuterRef("watched")))
    has_past = Exists(Recall.objects.filter(tenant=tenant, created_at__lt=now - timedelta(days=RECENT_DAYS - 1)))
    has_alert = Exists(DriftAlert.objects.filter(tenant=tenant))
    due = has_run | (Q(watched__lt=now - _INTERVAL) & (has_past | has_alert))
    return list(tenants.filter(due).values_list("id", flat=True))


def watch(job: Job) -> None:
    started, principal = timezone.now(), system(job.tenant)
    found = {alert.pop("kind"): alert for alert in alerts(principal, daily_counts(principal))}
    with transaction.atomic():
        noted = DriftAlert.objects.filter(tenant=job.tenant)
        noted.exclude(kind__in=found).delete()
        for kind, figures in found.items():
            if kind == "fixtures":  # one more that fails is news again
                noted.filter(kind=kind, figures__count__lt=figures["count"]).delete()
            DriftAlert.objects.update_or_create(tenant=job.tenant, kind=kind, defaults={"figures": figures})
        Watermark.objects.update_or_create(tenant=job.tenant, name=_WATCHED, defaults={"at": started})
