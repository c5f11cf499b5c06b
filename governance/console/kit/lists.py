"""List pages: filters, sorting and paging, all in the URL."""

from collections.abc import Callable
from typing import Any, cast

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html, format_html_join, strip_tags
from django.utils.safestring import SafeString

from governance.access.principals import Principal
from governance.console.kit import marks, text
from governance.console.session import principal_of

PAGE_ROWS = 25
_MOST_COUNTED = 10_000
NUMBER = {"td": {"class": "number"}, "th": {"class": "number"}}  # a column's `attrs`


class Filters(django_filters.FilterSet):
    """For filters that depend on who is looking."""

    @property
    def principal(self) -> Principal:
        return cast(Principal, principal_of(self.request))


class Table(tables.Table):
    """Columns sort only if they ask to. `context` is what `list_page`'s `with_rows` returned."""

    context: Any = None

    def __init__(self, rows: QuerySet[Any], order_by: str | None) -> None:
        # Not in Meta, which django-tables2 does not pass on to subclasses.
        super().__init__(rows, order_by=order_by, orderable=False, default="—")


class Shown(tables.Column):
    """A column drawn by one of the kit's functions, such as `marks.badge` or `text.name`."""

    def __init__(self, show: Callable[[Any], str], verbose_name: str | None = None, **options: Any) -> None:
        super().__init__(verbose_name, **options)
        self._show = show

    def render(self, value: Any) -> str:
        return self._show(value)


class Linked(Shown):
    """The same, leading to the page of the row, or of the row's attribute `key`."""

    def __init__(
        self,
        url_name: str,
        verbose_name: str,
        show: Callable[[Any], str] = text.excerpt,
        key: str = "pk",
        **options: Any,
    ) -> None:
        super().__init__(show, verbose_name, empty_values=(), **options)
        self._url_name, self._key = url_name, key

    def render(self, value: Any, record: Any) -> str:  # type: ignore[override]
        target = getattr(record, self._key)
        return link(self._url_name, target, self._show(value) if value else marks.short_id(target))


def link(url_name: str, key: Any, label: str) -> SafeString:
    return format_html('<a href="{}">{}</a>', reverse(url_name, args=[key]), label)


def search_filter(label: str = "Search", **options: Any) -> django_filters.CharFilter:
    widget = forms.SearchInput(attrs={"data-hotkey": "/", "autocomplete": "off"})
    return django_filters.CharFilter(label=label, widget=widget, max_length=200, **options)


def scope_filter(field_name: str = "scope__name", **options: Any) -> django_filters.CharFilter:
    widget = forms.TextInput(attrs={"placeholder": "such as user:ana"})
    return django_filters.CharFilter(field_name, label="Scope", widget=widget, **options)


def choice_filter(choices: Any, label: str, **options: Any) -> django_filters.ChoiceFilter:
    return django_filters.ChoiceFilter(choices=choices, label=label, empty_label="Any", **options)


def filtered(filterset: django_filters.FilterSet) -> QuerySet[Any]:
    """django-filter drops a filter that is not valid, which would widen the result."""
    return filterset.qs if filterset.is_valid() else filterset.queryset.none()


def list_page(
    request: HttpRequest,
    title: str,
    table_class: type[Table],
    rows: QuerySet[Any],
    *,
    empty: str,
    filters: type[django_filters.FilterSet] | None = None,
    with_rows: Callable[[list[Any]], Any] | None = None,
    template: str = "kit/list.html",
    **context: Any,
) -> HttpResponse:
    """`with_rows` gets the page's rows before they are drawn, to record the view and look up what columns need."""
    filterset = filters(request.GET, rows, request=request) if filters else None
    table = table_class(filtered(filterset) if filterset else rows, order_by=request.GET.get("sort"))
    ordered = table.data.data
    given = request.GET.get("page", "")
    number = max(int(given), 1) if given.isdecimal() and len(given) < 9 else 1
    start = (number - 1) * PAGE_ROWS
    found = list(ordered[start : start + PAGE_ROWS + 1])
    page, has_next = found[:PAGE_ROWS], len(found) > PAGE_ROWS
    most = start + _MOST_COUNTED
    total = ordered.order_by()[: most + 1].count() if has_next else start + len(page)
    table.context = with_rows(page) if with_rows else None
    is_filtered = any(value for name, value in request.GET.items() if name not in ("sort", "page"))
    context |= {
        "title": title,
        "empty": empty,
        "filters": filterset.form if filterset else None,
        "narrowed": is_filtered or (number > 1 and not page),
        "table": table,
        "rows": page,
        "body": _body(table, page),
        "page_number": number,
        "has_next": has_next,
        "first_row": start + 1,
        "last_row": start + len(page),
        "total": total if total <= most else None,
        "counted": most,
    }
    return render(request, template, context)


def _attributes(column: tables.columns.BoundColumn) -> SafeString:
    """A phone shows the label in place of the table's head."""
    return format_html('{} data-label="{}"', column.attrs["td"].as_html(), strip_tags(column.header))


def _body(table: Table, page: list[Any]) -> SafeString:
    # A template loop would work each column's attributes out again for every cell.
    columns = [(column.name, _attributes(column)) for column in table.columns]
    cells = (
        format_html_join("", "<td {}>{}</td>", ((attributes, row.get_cell(name)) for name, attributes in columns))
        for row in tables.rows.BoundRows(page, table)
    )
    return format_html_join("\n", "<tr>{}</tr>", ((row,) for row in cells))
