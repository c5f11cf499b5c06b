"""Entities and facts."""

from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import truncatechars

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.audit.record import record
from governance.console import drawings
from governance.console.kit import text
from governance.console.kit.lists import (
    NUMBER,
    Linked,
    Shown,
    Table,
    choice_filter,
    list_page,
    scope_filter,
    search_filter,
)
from governance.console.kit.marks import badge, when
from governance.console.pages.memories import memories_page
from governance.console.routing import page
from governance.models import Entity, Fact, Mention, Status
from governance.recall.browse import record_view
from governance.review.provenance_graph import facts, timeline_around

_RECENT_MENTIONS = 200
_LISTED = 12


class EntityTable(Table):
    name = Linked("entity-detail", "Entity", text.name)
    scope = Shown(text.name, "Scope")
    id = Shown(str, "Memories", attrs=NUMBER)
    created_at = Shown(when, "First named", orderable=True)

    def render_id(self, value: UUID) -> str:
        return f"{self.context.get(value, 0):,}"


class EntityFilters(django_filters.FilterSet):
    q = search_filter(field_name="name", lookup_expr="icontains")
    scope = scope_filter()


class FactTable(Table):
    subject = Shown(text.name, "Subject")
    predicate = Shown(text.name, "Predicate")
    object = Linked("fact-detail", "Object", lambda value: text.name(truncatechars(value, 80)))
    memory__scope = Shown(text.name, "Scope")
    valid_from = Shown(when, "From")
    valid_to = Shown(when, "Until")
    memory__status = Linked("memory-detail", "Memory", badge, key="memory_id")


class FactFilters(django_filters.FilterSet):
    q = search_filter("Subject or predicate", method="about")
    scope = scope_filter("memory__scope__name")
    holds = choice_filter([("now", "Holds now"), ("ended", "Has ended")], "Validity", method="holding")

    def about(self, rows: QuerySet[Fact], name: str, words: str) -> QuerySet[Fact]:
        return rows.filter(Q(subject__icontains=words) | Q(predicate__icontains=words))

    def holding(self, rows: QuerySet[Fact], name: str, choice: str) -> QuerySet[Fact]:
        if choice == "now":
            return rows.filter(valid_to=None, memory__status=Status.ACTIVE)
        return rows.filter(Q(valid_to__isnull=False) | Q(memory__status__in=(Status.SUPERSEDED, Status.EXPIRED)))


def _entities(principal: Principal) -> QuerySet[Entity]:
    return gate.scoped_rows(principal, Entity, Can.REVIEW).select_related("scope")


@page("entities/", "entity-list", Can.REVIEW)
def entity_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    def mentions(rows: list[Entity]) -> dict[UUID, int]:
        if rows:
            record(principal, "entities.viewed", principal.tenant_id, count=len(rows))
        return dict(Mention.objects.filter(entity__in=rows).values_list("entity").annotate(count=Count("*")))

    return list_page(
        request,
        "Entities",
        EntityTable,
        _entities(principal).order_by("-created_at"),
        filters=EntityFilters,
        with_rows=mentions,
        subtitle="The people, places and things that memories name. Each belongs to one scope.",
        empty="No entities yet. They appear as memories name people, places and things.",
    )


@page("entities/<uuid:entity_id>/", "entity-detail", Can.REVIEW)
def entity_detail(request: HttpRequest, principal: Principal, entity_id: UUID) -> HttpResponse:
    entity = gate.one(_entities(principal), entity_id)
    recent = list(entity.mentions.order_by("-id").values_list("memory_id", flat=True)[:_RECENT_MENTIONS])
    beside = Mention.objects.filter(memory__in=recent).exclude(entity=entity).values("entity_id", "entity__name")
    stated = Fact.objects.filter(memory__in=recent, subject__iexact=entity.name).select_related("memory")
    about = list(stated.order_by("-observed_at")[:_LISTED])
    record(principal, "entity.viewed", entity.id, memories=[fact.memory_id for fact in about])
    context: dict[str, Any] = {
        "entity": entity,
        "facts": about,
        "neighbours": beside.annotate(times=Count("*")).order_by("-times", "entity__name")[:_LISTED],
        "template": "knowledge/entity.html",
        "empty": "No memory names it any more.",
    }
    rows = gate.memories(principal).filter(id__in=entity.mentions.values("memory_id"))
    return memories_page(request, principal, "Entity", rows, **context)


@page("facts/", "fact-list", Can.REVIEW)
def fact_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Facts",
        FactTable,
        facts(principal).select_related("memory__scope").order_by("-id"),
        filters=FactFilters,
        with_rows=lambda rows: record_view(principal, list({fact.memory_id for fact in rows})),
        subtitle="What memories state, as a subject, a predicate and an object.",
        empty="No facts yet. Agents send them with a write, and some are read from conversations.",
    )


@page("facts/<uuid:fact_id>/", "fact-detail", Can.REVIEW)
def fact_detail(request: HttpRequest, principal: Principal, fact_id: UUID) -> HttpResponse:
    fact = gate.one(facts(principal).select_related("memory__scope"), fact_id)
    around = timeline_around(fact)
    record_view(principal, list({each.memory_id for each in around}))
    context = {
        "title": "Fact",
        "fact": fact,
        "memory": fact.memory,
        "timeline": drawings.timeline(around),
        "entities": Entity.objects.filter(mentions__memory=fact.memory).order_by("name")[:_LISTED],
    }
    return render(request, "knowledge/fact.html", context)
