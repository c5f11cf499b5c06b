from datetime import timedelta
from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from governance import limits
from governance.access import gate
from governance.access.keys import (
    LONGEST_LIFE,
    PREFIX_CHARS,
    NewKey,
    Rotation,
    create_key,
    key_state,
    keys,
    live,
    revoke_key,
    rotate_key,
)
from governance.access.members import members
from governance.access.principals import Can, Principal
from governance.console.access_forms import PATTERN_HELP, PERSON_ROLES, PatternsField, patterns, shown_once
from governance.console.kit.forms import bound, form_page
from governance.console.kit.lists import Shown, Table, choice_filter, link, list_page, search_filter
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import FORM, POST, page
from governance.inputs import parse
from governance.models import ApiKey, Role, Source

_TONES = {"retiring": "warn"}
_SOURCES = {
    Source.USER.value: "User: it may say that a person said so",
    Source.ASSISTANT.value: "Assistant: at most the model's own words",
    Source.TOOL.value: "Tool: all that it writes is untrusted",
}


def _state(key: ApiKey) -> str:
    return badge(key_state(key), _TONES.get(key_state(key)))


class KeyTable(Table):
    title = tables.Column("Key", accessor="name", orderable=True)
    role = Shown(badge, "Role")
    read = Shown(patterns, "Reads", empty_values=())
    write = Shown(patterns, "Writes", empty_values=())
    owner = Shown(name, "Owner")
    last_used_at = Shown(when, "Last used", orderable=True, default="Never")
    expires_at = Shown(when, "Expires", orderable=True, default="Never")
    state = tables.Column("State", empty_values=())

    def render_title(self, record: ApiKey) -> str:
        """With the start of its secret, since a rotated key has the name of the old one."""
        label = link("key-detail", record.id, name(record.name))
        return format_html('{}<br><code class="muted">{}…</code>', label, record.prefix)

    def render_expires_at(self, record: ApiKey) -> str:
        return when(None if record.revoked_at else record.expires_at)

    def render_state(self, record: ApiKey) -> str:
        return _state(record)


class KeyFilters(django_filters.FilterSet):
    q = search_filter("Name", field_name="name", lookup_expr="icontains")
    # Too short for a whole secret, which must not be pasted into a URL.
    prefix = django_filters.CharFilter(label="Secret starts with", lookup_expr="startswith", max_length=PREFIX_CHARS)
    role = choice_filter(Role.choices, "Role")
    state = choice_filter([("working", "Working"), ("ended", "Revoked or expired")], "State", method="in_state")

    def in_state(self, rows: QuerySet[ApiKey], field: str, state: str) -> QuerySet[ApiKey]:
        return rows.filter(live()) if state == "working" else rows.exclude(live())


class KeyForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARS, help_text="What will use it.")
    role = forms.ChoiceField(
        choices={"agent": "Agent: writes, recalls and forgets"} | PERSON_ROLES,
        initial="agent",
        widget=forms.RadioSelect,
    )
    read = PatternsField(label="May read", required=False, help_text=PATTERN_HELP)
    write = PatternsField(
        label="May write",
        required=False,
        help_text="An agent needs one of the two. For other roles, both empty means all scopes.",
    )
    max_source = forms.ChoiceField(label="Most trusted source that it may claim", choices=_SOURCES)
    owner = forms.TypedChoiceField(
        required=False,
        empty_value=None,
        help_text="A key is revoked when its owner leaves, and its owner cannot approve what it writes.",
    )
    days = forms.IntegerField(
        label="Expires after (days)",
        required=False,
        min_value=1,
        max_value=LONGEST_LIFE.days,
        help_text="Empty for never.",
    )

    def __init__(self, *posted: Any, principal: Principal) -> None:
        super().__init__(*posted)
        owners = members(principal).order_by("user__email").values_list("user_id", "user__email")
        usual = ("", "Nobody for an agent's key, and you for any other")
        self.fields["owner"].choices = [usual, *owners]  # type: ignore[attr-defined]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("role") == Role.AGENT and given.get("read") == given.get("write") == []:
            self.add_error("read", "Name the scopes that this agent may read or write, such as user:*")


class RotationForm(forms.Form):
    overlap_hours = forms.FloatField(
        label="Hours for which the old secret goes on working",
        initial=24,
        min_value=0,
        help_text="Time enough to give your agents the new one. If the old one has leaked, choose 0.",
    )


def _show_secret(request: HttpRequest, key: ApiKey, secret: str) -> HttpResponse:
    advice = "Send it as “Authorization: Bearer KEY”, or set MEMORY_ADMIN_KEY to it."
    return shown_once(request, f"The secret of {key.name}", secret, advice=advice, back=reverse("key-list"))


@page("keys/", "key-list", Can.AUDIT)
def key_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Keys",
        KeyTable,
        keys(principal).order_by("-id"),
        filters=KeyFilters,
        empty="There are no keys yet. Each agent needs one.",
        template="keys/list.html",
        may_change=principal.can(Can.ADMINISTER),
    )


@page("keys/new/", "key-new", Can.ADMINISTER, methods=FORM)
def key_new(request: HttpRequest, principal: Principal) -> HttpResponse:
    def make(given: dict[str, Any]) -> HttpResponse:
        days = given.pop("days")
        expiry = {"expires_at": timezone.now() + timedelta(days=days)} if days else {}
        return _show_secret(request, *create_key(principal, parse(NewKey, given | expiry)))

    form = bound(request, KeyForm, principal=principal)
    return form_page(request, "New key", form, make, submit="Make the key", cancel=reverse("key-list"))


@page("keys/<uuid:key_id>/", "key-detail", Can.AUDIT)
def key_detail(request: HttpRequest, principal: Principal, key_id: UUID) -> HttpResponse:
    key = gate.one(keys(principal), key_id)
    context = {
        "title": key.name,
        "key": key,
        "state": _state(key),
        "reads": patterns(key.read, limits.BATCH),
        "writes": patterns(key.write, limits.BATCH),
        "may_change": principal.can(Can.ADMINISTER) and not key.revoked_at,
        "may_take_back": principal.can(Can.REVIEW) and key.role != Role.AUDITOR,
    }
    return render(request, "keys/detail.html", context)


@page("keys/<uuid:key_id>/rotate/", "key-rotate", Can.ADMINISTER, methods=FORM)
def key_rotate(request: HttpRequest, principal: Principal, key_id: UUID) -> HttpResponse:
    def rotate(given: dict[str, Any]) -> HttpResponse:
        return _show_secret(request, *rotate_key(principal, key_id, parse(Rotation, given)))

    key, back = gate.one(keys(principal), key_id), reverse("key-detail", args=[key_id])
    form = bound(request, RotationForm)
    return form_page(request, f"Rotate {key.name}", form, rotate, submit="Make the new secret", cancel=back)


@page("keys/<uuid:key_id>/revoke/", "key-revoke", Can.ADMINISTER, methods=POST)
def key_revoke(request: HttpRequest, principal: Principal, key_id: UUID) -> HttpResponse:
    key = gate.one(keys(principal), key_id)
    revoke_key(principal, key)
    messages.success(request, f"{key.name} is revoked. Its next request will be refused.")
    return redirect("key-list")
