"""What agents asked, and what they said of the answers."""

from typing import Any
from uuid import UUID

import django_filters
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import get_template
from django.utils.html import format_html_join

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.console.kit.days import period
from governance.console.kit.lists import (
    NUMBER,
    Filters,
    Linked,
    Shown,
    Table,
    choice_filter,
    list_page,
    scope_filter,
    search_filter,
)
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import page
from governance.models import Feedback, Memory, Outcome, Recall
from governance.recall.browse import record_view
from governance.review import exposure
from governance.review.incidents import get_incident
from governance.review.incidents_report import hits_of
from governance.review.writers import as_uuid

_RECALLS = "What agents asked. To trace a bad answer, find its recall and open the memories that it returned."


def _who(key_name: str, actor: dict[str, str]) -> str:
    return get_template("recalls/who.html").render({"name": key_name, "actor": actor})


class RecallTable(Table):
    id = Shown(str, "Question")
    reader = Shown(str, "Asked by")
    hit_count = Shown(str, "Returned", attrs=NUMBER)
    reactions = Shown(str, "Feedback", accessor="id")
    created_at = Shown(when, "When", orderable=True)

    def render_id(self, value: UUID) -> str:
        return get_template("recalls/question.html").render({"showing": self.context[value]})

    def render_reader(self, record: Recall) -> str:
        return _who(self.context[record.id].reader_name, self.context[record.id].actor)

    def render_hit_count(self, record: Recall) -> str:
        return "—" if self.context[record.id].withheld else str(record.hit_count)

    def render_reactions(self, record: Recall) -> str:
        outcomes = dict.fromkeys(reaction.outcome for reaction in self.context[record.id].feedback)
        return format_html_join(" ", "{}", ((badge(outcome),) for outcome in outcomes)) or "—"


class RecallFilters(Filters):
    q = search_filter("Question, user, agent, run or id", method="searched")
    since, until = period()
    answered = choice_filter([("no", "Nothing found")], "Answer", method="unanswered")
    memory = django_filters.UUIDFilter(method="narrowed_by_the_view", widget=forms.HiddenInput)
    incident = django_filters.UUIDFilter(method="narrowed_by_the_view", widget=forms.HiddenInput)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if not self.principal.read.everything:
            self.filters["q"].label = "Recall id"

    def searched(self, rows: QuerySet[Recall], name: str, words: str) -> QuerySet[Recall]:
        return exposure.searched(self.principal, rows, words)

    def unanswered(self, rows: QuerySet[Recall], name: str, value: str) -> QuerySet[Recall]:
        return rows.filter(hit_count=0)

    def narrowed_by_the_view(self, rows: QuerySet[Recall], name: str, value: UUID) -> QuerySet[Recall]:
        return rows


class FeedbackTable(Table):
    outcome = Linked("feedback-detail", "Feedback", badge)
    memory__text = Linked("memory-detail", "Memory", key="memory_id")
    memory__scope = Shown(name, "Scope")
    reporter = Shown(str, "From")
    created_at = Shown(when, "When", orderable=True)

    def render_reporter(self, value: str) -> str:
        return name(self.context[value])


class FeedbackFilters(django_filters.FilterSet):
    outcome = choice_filter(Outcome.choices, "Outcome")
    scope = scope_filter("memory__scope__name")
    since, until = period()
    memory = django_filters.UUIDFilter("memory_id", widget=forms.HiddenInput)


def _memory_asked_about(request: HttpRequest, principal: Principal) -> Memory | None:
    if memory_id := as_uuid(request.GET.get("memory", "")):
        memory = gate.memory(principal, memory_id)
        record_view(principal, [memory.id])
        return memory
    return None


@page("recalls/", "recall-list", Can.REVIEW)
def recall_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    rows, memory = exposure.recalls(principal), _memory_asked_about(request, principal)
    incident_id = as_uuid(request.GET.get("incident", ""))
    if memory:
        rows = exposure.returning(rows, memory)
    if incident_id:
        rows = rows.filter(id__in=hits_of(get_incident(principal, incident_id)).values("recall_id"))

    def described(shown: list[Recall]) -> dict[UUID, exposure.Showing]:
        return {each.recall_id: each for each in exposure.shown_with_feedback(principal, shown, memory)}

    return list_page(
        request,
        "Recalls",
        RecallTable,
        rows.order_by("-created_at"),
        filters=RecallFilters,
        with_rows=described,
        empty="No agent has recalled anything yet.",
        template="memories/about.html",
        subtitle="Those that returned a memory of the incident." if incident_id else _RECALLS,
        memory=memory,
    )


@page("recalls/<uuid:recall_id>/", "recall-detail", Can.REVIEW)
def recall_detail(request: HttpRequest, principal: Principal, recall_id: UUID) -> HttpResponse:
    return _recall_page(request, principal, gate.one(exposure.recalls(principal), recall_id))


def _recall_page(request: HttpRequest, principal: Principal, recall: Recall, **context: Any) -> HttpResponse:
    (showing,) = exposure.shown_with_feedback(principal, [recall])
    hits = list(exposure.hits(principal).filter(recall=recall).select_related("memory__scope").order_by("rank"))
    record_view(principal, [hit.memory_id for hit in hits])
    rows = [(hit, [each for each in showing.feedback if each.memory_id == hit.memory_id]) for hit in hits]
    return render(request, "recalls/detail.html", {"title": "Recall", "showing": showing, "rows": rows} | context)


@page("feedback/", "feedback-list", Can.REVIEW)
def feedback_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    def reporters(rows: list[Feedback]) -> dict[str, str]:
        record_view(principal, list({row.memory_id for row in rows}))
        return labels(principal.tenant, {row.reporter for row in rows})

    return list_page(
        request,
        "Feedback",
        FeedbackTable,
        exposure.feedback(principal).select_related("memory__scope").order_by("-created_at"),
        filters=FeedbackFilters,
        with_rows=reporters,
        empty="No agent has given feedback yet.",
        template="memories/about.html",
        subtitle="What agents said of the memories that they were shown.",
        memory=_memory_asked_about(request, principal),
    )


@page("feedback/<uuid:feedback_id>/", "feedback-detail", Can.REVIEW)
def feedback_detail(request: HttpRequest, principal: Principal, feedback_id: UUID) -> HttpResponse:
    report = gate.one(exposure.feedback(principal).select_related("recall", "memory__scope"), feedback_id)
    reporter = labels(principal.tenant, [report.reporter])[report.reporter]
    return _recall_page(request, principal, report.recall, title="Feedback", report=report, reporter=reporter)
