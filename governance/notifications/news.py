"""What a notification says: counts, queues and case ids. No text, and no scope's name."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet

from governance.evaluation import drift
from governance.models import CaseStatus, Channel, ReviewCase
from governance.models.evaluation import DriftAlert

CASES_NAMED = 100

News = dict[str, Any]


def news_for(channel: Channel, until: datetime) -> News:
    """The cases, still open, that were opened or fell due since the channel was last told, and new drift alerts."""
    alerts = DriftAlert.objects.filter(
        tenant_id=channel.tenant_id, created_at__gt=channel.told_until, created_at__lte=until
    )
    waiting = ReviewCase.objects.filter(tenant_id=channel.tenant_id, status=CaseStatus.OPEN, queue__in=channel.queues)
    return {
        "type": "cases.waiting",
        "tenant": channel.tenant.slug,
        "since": channel.told_until,
        "until": until,
        "new": _summary(waiting.filter(created_at__gt=channel.told_until, created_at__lte=until)),
        "overdue": _summary(waiting.filter(due_at__gt=channel.told_until, due_at__lte=until)),
        "alerts": [{"kind": alert.kind, **alert.figures} for alert in alerts.order_by("kind")],
    }


def _summary(cases: QuerySet[ReviewCase]) -> dict[str, Any]:
    by_queue = dict(cases.values_list("queue").annotate(Count("id")).order_by("queue"))
    most_urgent = list(cases.order_by("due_at", "id").values("id", "queue", "due_at")[:CASES_NAMED])
    return {"count": sum(by_queue.values()), "by_queue": by_queue, "cases": most_urgent}


def as_letter(news: News) -> tuple[str, str]:
    """A subject and a body."""
    prefix = f"{settings.ACCOUNT_EMAIL_SUBJECT_PREFIX}{news['tenant']}:"
    if news["type"] == "test":
        return f"{prefix} test message", "News of review cases and of drift in recall will come to this address.\n"
    topics, lines = [], []
    if parts := {word: news[word] for word in ("overdue", "new") if news[word]["count"]}:
        topics.append(" and ".join(f"{part['count']} {word}" for word, part in parts.items()) + " to review")
        lines += [f"Review them at {settings.PUBLIC_URL}/", ""]
    for word, part in parts.items():
        lines += [*_listed(word, part), ""]
    if news["alerts"]:
        topics.append("recall has got worse")
        lines += [drift.sentence(alert["kind"], alert) for alert in news["alerts"]]
        lines += [f"See {settings.PUBLIC_URL}/quality/", ""]
    return f"{prefix} {', and '.join(topics)}", "\n".join(lines)


def _listed(word: str, part: dict[str, Any]) -> list[str]:
    queues = ", ".join(f"{count} in {queue}" for queue, count in part["by_queue"].items())
    lines = [f"{word.capitalize()}: {queues}", *(f"  {case['id']}  {case['queue']}" for case in part["cases"])]
    if unnamed := part["count"] - len(part["cases"]):
        lines.append(f"  and {unnamed} more")
    return lines
