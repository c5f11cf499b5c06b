from uuid import UUID

import django_filters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.console.kit.lists import Linked, Shown, Table, choice_filter, list_page, search_filter
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import page
from governance.models import Memory, MemoryType, Source, Status
from governance.recall.browse import record_view
from governance.storage.stores import store


class MemoryTable(Table):
    text = Linked("memory-detail", "Memory")
    scope = Shown(name, "Scope")
    type = Shown(badge, "Type")
    source = Shown(badge, "Source")
    status = Shown(badge, "Status")
    created_at = Shown(when, "Written", orderable=True, order_by="id")


class MemoryFilters(django_filters.FilterSet):
    q = search_filter(method="containing")
    scope = django_filters.CharFilter("scope__name", label="Scope")
    status = choice_filter(Status.choices, "Status")
    type = choice_filter(MemoryType.choices, "Type")
    source = choice_filter(Source.choices, "Source")

    def containing(self, rows: QuerySet[Memory], name: str, words: str) -> QuerySet[Memory]:
        return store().containing(rows, words)


@page("memories/", "memory-list", Can.REVIEW)
def memory_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Memories",
        MemoryTable,
        gate.memories(principal).select_related("scope").order_by("-id"),
        filters=MemoryFilters,
        with_rows=lambda rows: record_view(principal, [memory.id for memory in rows]),
        empty="No agent has written a memory yet. An admin can set one up under “Connect an agent”.",
    )


@page("memories/<uuid:memory_id>/", "memory-detail", Can.REVIEW)
def memory_detail(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    memory = gate.memory(principal, memory_id)
    record_view(principal, [memory.id])
    return render(request, "memories/detail.html", {"title": "Memory", "memory": memory})
