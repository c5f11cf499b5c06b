"""How well recall is doing, and whether that has changed."""

import math
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Principal
from governance.evaluation.fixtures import visible_fixtures
from governance.evaluation.runs import describe_runs, visible_runs
from governance.models import Fixture, FixtureOutcome, Memory, Outcome, RecallHit, Status
from governance.review import exposure

DAYS = 30
RECENT_DAYS = 2  # today and yesterday, against the rest
UNUSED_AFTER = timedelta(days=7)
_RUNS_SHOWN = 30
_LEAST_SAMPLE, _LEAST_RISE, _LEAST_DEVIATIONS = 20, 0.1, 3


def never_used(principal: Principal) -> QuerySet[Memory]:
    """Active for long enough to have been asked for."""
    memories = gate.memories(principal).filter(status=Status.ACTIVE, created_at__lt=timezone.now() - UNUSED_AFTER)
    return memories.filter(~Exists(RecallHit.objects.filter(memory=OuterRef("id"))), last_used_at=None)


def regressed(fixtures: QuerySet[Fixture]) -> QuerySet[Fixture]:
    return fixtures.filter(outcome=FixtureOutcome.FAILED, passed_at__isnull=False)


def quality(principal: Principal) -> dict[str, Any]:
    fixtures = visible_fixtures(principal)
    first = timezone.now().date() - timedelta(days=DAYS - 1)
    period = {"created_at__gte": datetime.combine(first, time.min, UTC)}
    recalls, feedback = exposure.recalls(principal).filter(**period), exposure.feedback(principal).filter(**period)
    series = {
        "recalls": _by_day(recalls),
        "empty": _by_day(recalls.filter(hit_count=0)),
        "feedback": _by_day(feedback),
        "unhelpful": _by_day(feedback.exclude(outcome=Outcome.HELPFUL)),
    }
    dates = [first + timedelta(days=number) for number in range(DAYS)]
    days = [{"day": day} | {name: counts.get(day, 0) for name, counts in series.items()} for day in dates]
    runs = list(visible_runs(principal).exclude(finished_at=None).order_by("-created_at")[:_RUNS_SHOWN])
    alerts = [_rise(days, "empty", "recalls"), _rise(days, "unhelpful", "feedback")]
    if failing := regressed(fixtures).count():
        alerts.insert(0, {"kind": "fixtures", "count": failing})
    return {
        "since": first,
        "alerts": [alert for alert in alerts if alert],
        "fixtures": _by_outcome(fixtures, FixtureOutcome.values),
        "runs": describe_runs(principal, runs[::-1]),
        "recalls": sum(series["recalls"].values()),
        "empty_recalls": sum(series["empty"].values()),
        "feedback": _by_outcome(feedback, Outcome.values),
        "never_used": never_used(principal).count(),
        "days": days,
    }


def _by_day(rows: QuerySet[Any]) -> dict[date, int]:
    return dict(rows.annotate(day=TruncDate("created_at", tzinfo=UTC)).values_list("day").annotate(Count("id")))


def _by_outcome(rows: QuerySet[Any], outcomes: list[str]) -> dict[str, int]:
    return dict.fromkeys(outcomes, 0) | dict(rows.values_list("outcome").annotate(Count("id")))


def _rise(days: list[dict[str, Any]], part: str, whole: str) -> dict[str, Any] | None:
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
    return {"kind": part, "count": bad_now, "since": recent[0]["day"], "share": now, "share_before": before}
