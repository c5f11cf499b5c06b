from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.reach import describe_scopes, listed_scopes
from governance.console.kit.lists import NUMBER, Linked, Shown, Table, choice_filter, list_page, search_filter
from governance.console.kit.marks import when
from governance.console.kit.text import name
from governance.console.routing import page
from governance.erasure.holds import held
from governance.models import HELD, Scope, ScopeKind, Status


def _count_column(heading: str) -> tables.Column:
    return tables.Column(heading, empty_values=(), attrs=NUMBER)


class ScopeTable(Table):
    title = Linked("scope-detail", "Scope", name, accessor="name", orderable=True)
    active = _count_column("Active")
    held = _count_column("In review")
    total = _count_column("In any state")
    reach = tables.Column("Who can reach it", empty_values=())
    created_at = Shown(when, "First write", orderable=True)

    def _count(self, scope: Scope, *statuses: str) -> str:
        counts = self.context[scope.id]["memories"]
        return f"{sum(counts.get(status, 0) for status in statuses):,}"

    def render_active(self, record: Scope) -> str:
        return self._count(record, Status.ACTIVE)

    def render_held(self, record: Scope) -> str:
        return self._count(record, *HELD)

    def render_total(self, record: Scope) -> str:
        return self._count(record, *Status.values)

    def render_reach(self, record: Scope) -> str:
        holders = self.context[record.id]["reached_by"]
        keys = sum(holder["ref"].startswith("key:") for holder in holders)
        people = len(holders) - keys
        return f"{people} member{pluralize(people)}, {keys} key{pluralize(keys)}"


class ScopeFilters(django_filters.FilterSet):
    q = search_filter(field_name="name", lookup_expr="icontains")
    kind = choice_filter(ScopeKind.choices, "Kind")


@page("scopes/", "scope-list", Can.AUDIT)
def scope_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    def described(rows: list[Scope]) -> dict[UUID, Any]:
        return {each["id"]: each for each in describe_scopes(principal, rows)}

    return list_page(
        request,
        "Scopes",
        ScopeTable,
        listed_scopes(principal).order_by("name"),
        filters=ScopeFilters,
        with_rows=described,
        empty="A scope appears with its first memory.",
        subtitle="Each memory is in one scope, which decides who may see it.",
    )


@page("scopes/<uuid:scope_id>/", "scope-detail", Can.AUDIT)
def scope_detail(request: HttpRequest, principal: Principal, scope_id: UUID) -> HttpResponse:
    [scope] = describe_scopes(principal, [gate.one(listed_scopes(principal), scope_id)])
    context = {
        "title": scope["name"],
        "scope": scope,
        "is_admin": principal.can(Can.ADMINISTER),
        "is_held": held(principal.tenant_id).cover(scope["name"]),
    }
    return render(request, "scopes/detail.html", context)
