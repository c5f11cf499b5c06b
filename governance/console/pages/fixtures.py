"""Fixtures and their runs."""

from typing import Any
from uuid import UUID

import django_filters
from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html_join

from governance import limits
from governance.access import gate
from governance.access.principals import Can, Principal
from governance.console.kit.forms import LinesField, bound, form_page
from governance.console.kit.lists import Linked, Shown, Table, choice_filter, list_page
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import FORM, POST, page
from governance.evaluation import checking, fixtures, runs
from governance.evaluation.drift import regressed
from governance.evaluation.uploads import describe_upload, upload_fixtures
from governance.files.source import SourceFile
from governance.inputs import parse
from governance.models import Fixture, FixtureOutcome, Memory
from governance.recall.browse import record_view
from governance.review.writers import as_uuid

_RESULTS_SHOWN = 10


class FixtureTable(Table):
    query = Linked("fixture-detail", "Question")
    scopes = Shown(lambda scopes: format_html_join(", ", "{}", ((name(each.name),) for each in scopes.all())), "Scopes")
    outcome = Shown(badge, "Last result")
    checked_at = Shown(when, "Last run")
    passed_at = Shown(when, "Last passed", default="Never")


class FixtureFilters(django_filters.FilterSet):
    outcome = choice_filter(FixtureOutcome.choices, "Last result")
    only = choice_filter([("regressed", "Used to pass, fails now")], "Drift", method="once_passed")

    def once_passed(self, rows: QuerySet[Fixture], name: str, value: str) -> QuerySet[Fixture]:
        return regressed(rows)


class ResultTable(Table):
    fixture__query = Linked("fixture-detail", "Question", key="fixture_id")
    outcome = Shown(badge, "Result")
    causes = Shown(lambda causes: " ".join(causes) or "—", "Why")


class ResultFilters(django_filters.FilterSet):
    outcome = choice_filter(FixtureOutcome.choices[:-1], "Result")


class FixtureForm(forms.Form):
    query = forms.CharField(label="Question", max_length=limits.REASON_CHARS)
    scopes = LinesField(help_text="One on each line, such as user:ana.")
    expect = LinesField(
        label="Must come back",
        required=False,
        help_text="One on each line: a piece of text, or a memory's id, which follows it through edits and merges.",
    )
    forbid = LinesField(label="Must not come back", required=False, help_text="One on each line, in the same way.")
    k = forms.IntegerField(label="Among how many results", initial=10, min_value=1, max_value=limits.K)


class UploadForm(forms.Form):
    file = forms.FileField(help_text="CSV, Excel, JSON or JSON Lines. If any row is bad, none is added.")


def _viewed(principal: Principal, memory_ids: list[UUID]) -> dict[UUID, Memory]:
    memories = gate.memories(principal).select_related("scope").in_bulk(memory_ids)
    record_view(principal, list(memories))
    return memories


@page("quality/fixtures/", "fixture-list", Can.REVIEW)
def fixture_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Fixtures",
        FixtureTable,
        fixtures.visible_fixtures(principal).prefetch_related("scopes").order_by("-id"),
        filters=FixtureFilters,
        with_rows=lambda rows: fixtures.record_fixture_view(principal, [row.id for row in rows]),
        empty="There are no fixtures yet. Save one from the recall lab, or upload a file.",
        template="quality/fixtures.html",
        subtitle="Questions with known answers. They run every six hours, and before a change of policy or model.",
    )


@page("quality/fixtures/new/", "fixture-create", Can.REVIEW, methods=FORM)
def create_fixture(request: HttpRequest, principal: Principal) -> HttpResponse:
    def save(data: dict[str, Any]) -> HttpResponse:
        checked = runs.add_fixture(principal, parse(fixtures.NewFixture, data))
        return redirect("fixture-detail", checked.fixture.id)

    given = request.GET
    expected = given.getlist("expect")[: limits.LIST_ITEMS]
    initial = {"query": given.get("query"), "scopes": given.getlist("scope"), "expect": expected}
    return form_page(
        request,
        "New fixture",
        bound(request, FixtureForm, initial=initial),
        save,
        template="quality/new_fixture.html",
        cancel=reverse("fixture-list"),
        memories=_viewed(principal, list(filter(None, map(as_uuid, expected)))).values(),
    )


@page("quality/fixtures/upload/", "fixture-upload", Can.REVIEW, methods=FORM)
def upload(request: HttpRequest, principal: Principal) -> HttpResponse:
    def add(data: dict[str, Any]) -> HttpResponse:
        outcome = upload_fixtures(principal, SourceFile(data["file"].name, data["file"].file))
        messages.success(request, describe_upload(outcome))
        return redirect("fixture-list")

    options: dict[str, Any] = {"template": "quality/upload.html", "submit": "Upload", "cancel": reverse("fixture-list")}
    return form_page(request, "Upload fixtures", bound(request, UploadForm), add, **options)


@page("quality/fixtures/<uuid:fixture_id>/", "fixture-detail", Can.REVIEW)
def fixture_detail(request: HttpRequest, principal: Principal, fixture_id: UUID) -> HttpResponse:
    fixture = fixtures.get_fixture(principal, fixture_id)
    checked = checking.check(fixture, checking.today(principal.tenant))
    named = [each.expectation.memory_id for each in checked.findings]
    meant = [checking.current_form(memory_id).id if memory_id else None for memory_id in named]
    memories = _viewed(principal, [*filter(None, meant), *checked.returned])
    fixtures.record_fixture_view(principal, [fixture.id])
    scopes = [scope.name for scope in fixture.scopes.all()]
    context = {
        "title": "Fixture",
        "fixture": fixture,
        "checked": checked,
        "scopes": scopes,
        "findings": [(each, key and memories.get(key)) for each, key in zip(checked.findings, meant, strict=True)],
        "returned": [memories[key] for key in checked.returned if key in memories],
        "results": fixture.results.order_by("-id")[:_RESULTS_SHOWN],
        "lab": reverse("recall-lab", query={"query": fixture.query, "scopes": ", ".join(scopes), "k": fixture.k}),
    }
    return render(request, "quality/fixture.html", context)


@page("quality/fixtures/<uuid:fixture_id>/delete/", "fixture-delete", Can.REVIEW, methods=POST)
def delete_fixture(request: HttpRequest, principal: Principal, fixture_id: UUID) -> HttpResponse:
    fixtures.delete_fixture(principal, fixture_id)
    messages.success(request, "The fixture is deleted.")
    return redirect("fixture-list")


@page("quality/runs/", "fixture-run", Can.REVIEW, methods=POST)
def start_run(request: HttpRequest, principal: Principal) -> HttpResponse:
    return redirect("fixture-run-detail", runs.start_run(principal).id)


@page("quality/runs/<uuid:run_id>/", "fixture-run-detail", Can.REVIEW)
def run_detail(request: HttpRequest, principal: Principal, run_id: UUID) -> HttpResponse:
    run = gate.one(runs.visible_runs(principal), run_id)
    return list_page(
        request,
        "Fixture run",
        ResultTable,
        runs.visible_results(principal).filter(run=run).select_related("fixture").order_by("outcome", "id"),
        filters=ResultFilters,
        with_rows=lambda rows: fixtures.record_fixture_view(principal, [row.fixture_id for row in rows]),
        empty="It has no results." if run.finished_at else "There are no results yet.",
        template="quality/run.html",
        run=runs.describe_runs(principal, [run])[0],
    )
