"""The state of the queues and of the traffic, and the report on how review is going."""

from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.console.kit.charts import Point
from governance.console.kit.days import day_start
from governance.console.kit.marks import duration
from governance.console.reviewing.filters import list_url
from governance.console.routing import page
from governance.evaluation import drift
from governance.lifecycle.worker import backlog
from governance.recall.browse import record_view
from governance.review import exposure, overview, reports
from governance.review.rules import QUEUES

_CHART_DAYS = 14
_PERIODS = ("7", "30", "90", "365")


@page("overview/", "overview", Can.REVIEW)
def overview_page(request: HttpRequest, principal: Principal) -> HttpResponse:
    queues = overview.queue_summary(principal)
    days = [day_start(timezone.now().date() - timedelta(days=back)) for back in reversed(range(_CHART_DAYS))]
    context = {
        "title": "Overview",
        "queues": [row | {"holds": QUEUES[row["queue"]]} for row in queues],
        "reflections": overview.waiting_reflections(principal),
        "alerts": drift.known_alerts(principal),
        "is_unused": not gate.memories(principal).exists(),
        "totals": {name: sum(queue[name] for queue in queues) for name in ("open", "overdue", "mine", "proposed")},
        "charts": [
            _chart("New memories", days, overview.per_day(gate.memories(principal), days), "memory-list"),
            _chart("Held for review", days, overview.held_per_day(principal, days), "memory-list", "bad", "&held=1"),
            _chart("Recalls", days, overview.per_day(exposure.recalls(principal), days), "recall-list", "info"),
            _chart("Feedback", days, overview.per_day(exposure.feedback(principal), days), "feedback-list", "good"),
        ],
        "days": _CHART_DAYS,
        "backlog": backlog(principal.tenant_id),
        "administers": principal.can(Can.ADMINISTER),
    }
    return render(request, "reviews/overview.html", context)


def _chart(
    title: str, starts: list[datetime], counts: list[int], url_name: str, tone: str = "", query: str = ""
) -> dict[str, Any]:
    days, url = [start.date() for start in starts], reverse(url_name)
    points = [
        Point(f"{day.day} {day:%b}", count, f"{url}?since={day}&until={day}{query}")
        for day, count in zip(days, counts, strict=True)
    ]
    whole = f"{url}?since={days[0]}&until={days[-1]}{query}"
    return {"title": title, "points": points, "total": sum(counts), "url": whole, "tone": tone}


@page("report/", "review-report", Can.REVIEW)
def review_report(request: HttpRequest, principal: Principal) -> HttpResponse:
    days = request.GET["days"] if request.GET.get("days") in _PERIODS else "30"
    since = (timezone.now() - timedelta(days=int(days))).replace(microsecond=0)
    rows = reports.queue_report(principal, since)
    for row in rows:
        row["url"] = list_url(queue=row["queue"], since=since.isoformat())
        row["times"] = ["—" if row[name] is None else duration(row[name]) for name in ("median_seconds", "p90_seconds")]
    sample = reports.spot_check(principal, since)
    record_view(principal, [memory.id for memory in sample])
    context = {"title": "Review report", "rows": rows, "sample": sample, "days": days, "periods": _PERIODS}
    return render(request, "reviews/report.html", context | {"timed": reports.TIMED_CASES})
