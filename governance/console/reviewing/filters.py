"""The filter that a reviewer works within. It stays in the URL from the list through every case."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

import django_filters
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from governance.access.principals import Principal
from governance.console.kit.lists import Filters, choice_filter, scope_filter
from governance.errors import Invalid
from governance.inputs import parse
from governance.models import CaseStatus, ReviewCase, Source
from governance.review.cases import CaseFilter, matching, one_per_flood
from governance.review.rules import RULES, title_of

_CARRIED = (*CaseFilter.model_fields, "after")
_ONLY = [
    ("mine", "Assigned to me"),
    ("unassigned", "Assigned to nobody"),
    ("overdue", "Overdue"),
    ("proposed", "Waiting for a second reviewer"),
    ("late", "Decided late"),
    ("overturned", "Overturned"),
    ("own_write", "Approved by their writer"),
]
_STATUSES = [("open", "Open"), ("decided", "Decided"), ("closed", "Closed automatically"), ("any", "Any")]


def wanted_by(request: HttpRequest) -> CaseFilter:
    given: dict[str, Any] = {name: request.GET[name] for name in CaseFilter.model_fields if request.GET.get(name)}
    status = given.pop("status", CaseStatus.OPEN)
    return parse(CaseFilter, given | {"status": None if status == "any" else status})


def cases_in_view(request: HttpRequest, principal: Principal) -> QuerySet[ReviewCase]:
    return matching(principal, wanted_by(request))


def shows_floods(wanted: CaseFilter) -> bool:
    return wanted.status == CaseStatus.OPEN and not wanted.flood


def id_in(values: Any, name: str) -> UUID | None:
    try:
        return UUID(values[name]) if values.get(name) else None
    except ValueError:
        raise Invalid(f"{name}: must be an id") from None


def carried(request: HttpRequest, **more: Any) -> str:
    """The query string that keeps the filter, and the place that skipping has reached."""
    values = {name: request.GET.get(name) for name in _CARRIED} | more
    query = urlencode({name: value for name, value in values.items() if value})
    return f"?{query}" if query else ""


def list_url(**filters: Any) -> str:
    return f"{reverse('case-list')}?{urlencode(filters)}"


class CaseFilters(Filters):
    """Draws the form. The filtering itself is the same as over REST."""

    rule = choice_filter(sorted((rule, title_of(rule)) for rule in RULES), "Why")
    scope = scope_filter()
    source = choice_filter(Source.choices, "Source")
    only = choice_filter(_ONLY, "Show only")
    status = django_filters.ChoiceFilter(choices=_STATUSES, label="Status", empty_label=None)
    queue = django_filters.CharFilter(widget=forms.HiddenInput)
    flood = django_filters.CharFilter(widget=forms.HiddenInput)
    memory = django_filters.CharFilter(widget=forms.HiddenInput)
    since = django_filters.CharFilter(widget=forms.HiddenInput)

    def filter_queryset(self, queryset: QuerySet[ReviewCase]) -> QuerySet[ReviewCase]:
        wanted = wanted_by(self.request)
        cases = matching(self.principal, wanted).select_related("scope")
        cases = one_per_flood(cases) if shows_floods(wanted) else cases
        return cases.order_by("due_at", "id") if wanted.status == CaseStatus.OPEN else cases.order_by("-due_at", "-id")
