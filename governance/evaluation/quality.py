"""How well recall is doing."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Principal
from governance.evaluation import drift
from governance.evaluation.fixtures import visible_fixtures
from governance.evaluation.runs import describe_runs, visible_runs
from governance.models import FixtureOutcome, Memory, Outcome, RecallHit, Status
from governance.review import exposure

UNUSED_AFTER = timedelta(days=7)
_RUNS_SHOWN = 30


def never_used(principal: Principal) -> QuerySet[Memory]:
    """Active for long enough to have been asked for."""
    memories = gate.memories(principal).filter(status=Status.ACTIVE, created_at__lt=timezone.now() - UNUSED_AFTER)
    return memories.filter(~Exists(RecallHit.objects.filter(memory=OuterRef("id"))), last_used_at=None)


def quality(principal: Principal) -> dict[str, Any]:
    days = drift.daily_counts(principal)
    first = days[0]["day"]
    feedback = exposure.feedback(principal).filter(created_at__gte=datetime.combine(first, time.min, UTC))
    runs = list(visible_runs(principal).exclude(finished_at=None).order_by("-created_at")[:_RUNS_SHOWN])
    return {
        "since": first,
        "alerts": drift.alerts(principal, days),
        "fixtures": _by_outcome(visible_fixtures(principal), FixtureOutcome.values),
        "runs": describe_runs(principal, runs[::-1]),
        "recalls": sum(day["recalls"] for day in days),
        "empty_recalls": sum(day["empty"] for day in days),
        "feedback": _by_outcome(feedback, Outcome.values),
        "never_used": never_used(principal).count(),
        "days": days,
    }


def _by_outcome(rows: QuerySet[Any], outcomes: list[str]) -> dict[str, int]:
    return dict.fromkeys(outcomes, 0) | dict(rows.values_list("outcome").annotate(count=Count("*")))
