from typing import Any
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.console import drawings
from governance.console.kit.days import period
from governance.console.kit.lists import (
    Filters,
    Linked,
    Shown,
    Table,
    choice_filter,
    list_page,
    scope_filter,
    search_filter,
)
from governance.console.kit.marks import badge, moment, when
from governance.console.kit.text import name
from governance.console.routing import PAGES, page
from governance.errors import Invalid, NotFound
from governance.models import CaseStatus, Entity, Evidence, Memory, MemoryType, Source, Status
from governance.recall.browse import record_view
from governance.review import cases, exposure, incidents
from governance.review.adjustments import last_adjustment
from governance.review.incidents_match import SUPPRESSIBLE
from governance.review.overview import ever_held
from governance.review.provenance import provenance, writings
from governance.review.provenance_graph import neighbourhood, timeline_around
from governance.review.suppression import blocked_repeats, held_lookalikes
from governance.review.writers import as_uuid, writer_ref
from governance.storage.stores import store

_FEW, _MANY = 5, 30


class MemoryTable(Table):
    text = Linked("memory-detail", "Memory")
    scope = Shown(name, "Scope")
    type = Shown(badge, "Type")
    source = Shown(badge, "Source")
    status = Shown(badge, "Status")
    created_at = Shown(when, "Written", orderable=True, order_by=("created_at", "id"))


class MemoryFilters(Filters):
    q = search_filter("Words, or an id", method="containing")
    scope = scope_filter(method="in_scope")
    status = choice_filter(Status.choices, "Status")
    type = choice_filter(MemoryType.choices, "Type")
    source = choice_filter(Source.choices, "Source")
    tag = django_filters.CharFilter(label="Tag", method="tagged", max_length=400)
    writer = django_filters.CharFilter(label="Writer", method="written_by", max_length=200)
    held = choice_filter([("1", "Was held")], "Review", method="once_held")
    since, until = period()

    def containing(self, rows: QuerySet[Memory], name: str, words: str) -> QuerySet[Memory]:
        if memory_id := as_uuid(words):  # as copied from a card in an agent's prompt
            return rows.filter(id=memory_id)
        return store().containing(rows, redact(self.principal.tenant, words))

    def in_scope(self, rows: QuerySet[Memory], name: str, scope: str) -> QuerySet[Memory]:
        found = gate.scopes(self.principal).filter(name=scope).first()
        return rows.filter(scope=found) if found else rows.none()

    def tagged(self, rows: QuerySet[Memory], name: str, tag: str) -> QuerySet[Memory]:
        return store().tagged(rows, redact(self.principal.tenant, tag))

    def written_by(self, rows: QuerySet[Memory], name: str, writer: str) -> QuerySet[Memory]:
        try:
            writes = Evidence.objects.filter(tenant=self.principal.tenant, writer=writer_ref(self.principal, writer))
        except NotFound:
            return rows.none()
        except Invalid as ambiguous:
            self.form.add_error(name, str(ambiguous))
            return rows.none()
        return rows.filter(id__in=writes.values("memory_id"))

    def once_held(self, rows: QuerySet[Memory], name: str, value: str) -> QuerySet[Memory]:
        return ever_held(rows)


class WriteTable(Table):
    created_at = Shown(moment, "When")
    write = Shown(str, "Write", accessor="id")

    def render_write(self, value: UUID) -> str:
        return render_to_string("memories/writing.html", self.context[value])


def memories_page(
    request: HttpRequest, principal: Principal, title: str, rows: QuerySet[Memory], **options: Any
) -> HttpResponse:
    def record_rows(shown: list[Memory]) -> None:
        record_view(principal, [memory.id for memory in shown])

    ordered = rows.select_related("scope").order_by("-created_at", "-id")
    return list_page(request, title, MemoryTable, ordered, with_rows=record_rows, **options)


@page("memories/", "memory-list", Can.REVIEW)
def memory_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    empty = "No agent has written a memory yet. An admin can set one up under “Connect an agent”."
    options = {
        "filters": MemoryFilters,
        "empty": empty,
        "subtitle": "Everything that agents have written, in any state.",
    }
    return memories_page(request, principal, "Memories", gate.memories(principal), **options)


@page("memories/<uuid:memory_id>/", "memory-detail", Can.REVIEW)
def memory_detail(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    memory = gate.memory(principal, memory_id)
    origin = provenance(principal, memory, _MANY)
    around = neighbourhood(principal, memory)
    facts = list(memory.facts.order_by("-single_valued", "-id")[:_MANY])
    on_timeline = timeline_around(facts[0]) if facts else []
    was_blocking = memory.transitions.filter(after__in=(Status.SUPPRESSED, Status.REJECTED)).exists()
    blocked = _blocked(principal, memory) if was_blocking else {}
    others = {*around.memories, *(fact.memory_id for fact in on_timeline)}
    record_view(principal, list(others - {memory.id} | {each.id for each in blocked.get("lookalikes", ())}))

    its_cases = list(cases.visible(principal).filter(id__in=memory.case_members.values("case")).order_by("-id")[:_MANY])
    in_incidents = incidents.visible(principal).filter(id__in=memory.incident_members.values("incident"))
    context = {
        "title": "Memory",
        "memory": memory,
        "origin": origin,
        "repeats": origin.evidence[1:][-_FEW:],
        "latest": next((event for event in reversed(origin.history) if event.after == memory.status), None),
        "successor": around.memories.get(memory.superseded_by_id) if memory.superseded_by_id else None,
        "graph": drawings.link_graph(around),
        "facts": facts,
        "timeline": drawings.timeline(on_timeline) if len(on_timeline) > 1 else None,
        "entities": Entity.objects.filter(mentions__memory=memory).order_by("name")[:_MANY],
        "cases": its_cases,
        "open_cases": [case for case in its_cases if case.status == CaseStatus.OPEN],
        "incidents": in_incidents.order_by("-id")[:_FEW],
        "blocked": blocked,
        "may": _allowed(principal, memory),
        "sees_policy": any(map(principal.can, PAGES["policy-version"].needs)),
    }
    return render(request, "memories/detail.html", context | _exposure(principal, memory))


def _blocked(principal: Principal, memory: Memory) -> dict[str, Any]:
    lookalikes = held_lookalikes(principal, memory)
    latest = list(lookalikes.select_related("scope").order_by("-id")[:_FEW])
    return {
        "repeats": blocked_repeats(memory).count(),
        "lookalikes": latest,
        "lookalike_count": lookalikes.count() if len(latest) == _FEW else len(latest),
    }


def _exposure(principal: Principal, memory: Memory) -> dict[str, Any]:
    latest = list(memory.hits.order_by("-recall_id").values_list("recall_id", flat=True)[:_FEW])
    recalls = list(exposure.recalls(principal).filter(id__in=latest).order_by("-id"))
    return {
        "showings": exposure.shown_with_feedback(principal, recalls, memory),
        "recall_count": memory.hits.count(),
        "feedback_count": memory.feedback.count(),
    }


def _allowed(principal: Principal, memory: Memory) -> dict[str, bool]:
    administer = principal.can(Can.ADMINISTER)
    rights = {"administer": administer, "erase": administer and memory.status != Status.ERASED}
    if not principal.write.cover(memory.scope.name):
        return rights
    return rights | {
        "suppress": memory.status in SUPPRESSIBLE,
        "restore": memory.status in (Status.SUPPRESSED, Status.REJECTED, Status.FORGOTTEN),
        "promote": memory.type == MemoryType.WORKING and memory.status in (Status.ACTIVE, Status.EXPIRED),
        "change": memory.status == Status.ACTIVE,
        "undo": last_adjustment(memory) is not None,
    }


@page("memories/<uuid:memory_id>/writes/", "memory-writes", Can.REVIEW)
def memory_writes(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    memory = gate.memory(principal, memory_id)
    record_view(principal, [memory.id])
    shared = {"memory": memory, "may": {"administer": principal.can(Can.ADMINISTER)}}

    def described(rows: list[Evidence]) -> dict[UUID, Any]:
        pairs = zip(rows, writings(principal, memory, rows), strict=True)
        return {row.id: shared | {"writing": writing} for row, writing in pairs}

    rows = blocked_repeats(memory) if request.GET.get("blocked") else memory.evidence.all()
    return list_page(
        request,
        "Blocked writes" if request.GET.get("blocked") else "Every write",
        WriteTable,
        rows.select_related("episode").order_by("-created_at"),
        with_rows=described,
        empty="There is no record of its writes.",
        template="memories/about.html",
        memory=memory,
    )


@page("memories/<uuid:memory_id>/lookalikes/", "memory-lookalikes", Can.REVIEW)
def memory_lookalikes(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    memory = gate.memory(principal, memory_id)
    record_view(principal, [memory.id])
    rows, empty = held_lookalikes(principal, memory), "No write has been held for resembling it."
    options = {"empty": empty, "template": "memories/about.html", "memory": memory}
    return memories_page(request, principal, "Writes held for resembling a memory", rows, **options)
