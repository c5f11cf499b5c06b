"""The quality page, and the choice of embedding model."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from governance.access.delegation import governs_whole_tenant
from governance.access.principals import Can, Principal
from governance.console.kit.charts import Point
from governance.console.kit.forms import bound, form_page
from governance.console.pages.memories import MemoryFilters, memories_page
from governance.console.routing import FORM, POST, page
from governance.evaluation import model_change
from governance.evaluation.drift import DAYS
from governance.evaluation.fixtures import record_fixture_view, visible_fixtures
from governance.evaluation.quality import UNUSED_AFTER, never_used, quality


class ModelForm(forms.Form):
    model = forms.ChoiceField()
    force = forms.BooleanField(label="Switch even if fixtures would start failing", required=False)

    def __init__(self, *arguments: Any, models: list[str]) -> None:
        super().__init__(*arguments)
        self.fields["model"] = forms.ChoiceField(label="Change to", choices=[(model, model) for model in models])


def _daily(days: list[dict[str, Any]], series: str, url_name: str, **query: str) -> list[Point]:
    def url(day: Any) -> str:
        return reverse(url_name, query={"since": day, "until": day, **query})

    return [Point(f"{each['day']:%d %b}", each[series], url(each["day"])) for each in days]


def _by_run(runs: list[dict[str, Any]], outcome: str) -> list[Point]:
    def url(run_id: Any) -> str:
        return reverse("fixture-run-detail", args=[run_id], query={"outcome": outcome})

    return [Point(f"{run['created_at']:%d %b %H:%M}", run[outcome], url(run["id"])) for run in runs]


@page("quality/", "quality", Can.REVIEW)
def quality_page(request: HttpRequest, principal: Principal) -> HttpResponse:
    figures = quality(principal)
    context = {
        "title": "Quality",
        "subtitle": f"Whether agents get the right answers: your test questions (fixtures), and {DAYS} days of use.",
        "fixture_count": sum(figures["fixtures"].values()),
        "feedback_count": sum(figures["feedback"].values()),
        "run_size": max((run["passed"] + run["failed"] for run in figures["runs"]), default=0),
        "passed_points": _by_run(figures["runs"], "passed"),
        "failed_points": _by_run(figures["runs"], "failed"),
        "empty_points": _daily(figures["days"], "empty", "recall-list", answered="no"),
        "feedback_points": _daily(figures["days"], "feedback", "feedback-list"),
        "unused_days": UNUSED_AFTER.days,
        "may_change_model": governs_whole_tenant(principal),
    }
    return render(request, "quality/quality.html", figures | context)


@page("quality/never-used/", "never-used", Can.REVIEW)
def never_used_page(request: HttpRequest, principal: Principal) -> HttpResponse:
    return memories_page(
        request,
        principal,
        "Never used",
        never_used(principal),
        filters=MemoryFilters,
        subtitle=f"Active memories, written over {UNUSED_AFTER.days} days ago, that no recall has returned.",
        empty="No memory of that age has gone unused.",
    )


@page("quality/model/", "embedding-model", Can.ADMINISTER, methods=FORM)
def embedding_model(request: HttpRequest, principal: Principal) -> HttpResponse:
    def start(data: dict[str, Any]) -> HttpResponse:
        model_change.start_change(principal, data["model"], force=data["force"])
        return redirect("embedding-model")

    status = model_change.describe_model(principal)
    others = [model for model in status["allowed"] if model != status["model"]]
    failing_ids = status["change"]["failing"] if status["change"] else []
    failing = list(visible_fixtures(principal).filter(id__in=failing_ids).order_by("id"))
    record_fixture_view(principal, [fixture.id for fixture in failing])
    form = bound(request, ModelForm, models=others)
    return form_page(
        request, "Embedding model", form, start, template="quality/model.html", others=others, failing=failing, **status
    )


@page("quality/model/cancel/", "embedding-model-cancel", Can.ADMINISTER, methods=POST)
def cancel_change(request: HttpRequest, principal: Principal) -> HttpResponse:
    model_change.cancel_change(principal)
    messages.success(request, "The change is cancelled, and its vectors will be deleted.")
    return redirect("embedding-model")
