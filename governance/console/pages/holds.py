from typing import Any
from uuid import UUID

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse

from governance.access.grants import grants
from governance.access.principals import Can, Principal, labels
from governance.access.reach import listed_scopes
from governance.console.kit.forms import bound, form_page, reason_field
from governance.console.kit.lists import Shown, Table, list_page
from governance.console.kit.marks import when
from governance.console.kit.text import excerpt, name
from governance.console.routing import FORM, POST, page
from governance.erasure import holds
from governance.inputs import parse
from governance.models import Hold


class HoldTable(Table):
    scope = Shown(name, "Scope")
    reason = Shown(excerpt, "Reason")
    placed_by = tables.Column("Placed by")
    created_at = Shown(when, "Placed")
    released_at = tables.Column("State", empty_values=())

    def render_released_at(self, record: Hold) -> str:
        return render_to_string("erasure/hold_state.html", {"hold": record, "may_release": self.context["is_admin"]})

    def render_placed_by(self, value: str) -> str:
        return name(self.context[value])


class HoldForm(forms.Form):
    scope = forms.CharField(help_text="A scope such as user:mika, a whole kind such as team:*, or * for everything.")
    reason = reason_field(help_text="Auditors can read this.")


@page("holds/", "hold-list", Can.AUDIT)
def hold_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Legal holds",
        HoldTable,
        holds.visible_holds(principal).order_by("-id"),
        with_rows=lambda rows: (
            labels(principal.tenant, (row.placed_by for row in rows)) | {"is_admin": principal.can(Can.ADMINISTER)}
        ),
        empty="No scope is under a hold.",
        template="erasure/holds.html",
    )


@page("holds/new/", "hold-create", Can.ADMINISTER, methods=FORM)
def hold_create(request: HttpRequest, principal: Principal) -> HttpResponse:
    def place(data: dict[str, Any]) -> HttpResponse:
        hold = holds.place_hold(principal, parse(holds.NewHold, data))
        if listed_scopes(principal).filter(grants([hold.scope]).condition("")).exists():
            messages.success(request, "The hold is in force.")
        else:
            messages.warning(request, "The hold is in force, but no scope matches it yet. Check the spelling.")
        return redirect("hold-list")

    form = bound(request, HoldForm, initial={"scope": request.GET.get("scope")})
    return form_page(request, "Place a legal hold", form, place, submit="Place the hold", cancel=reverse("hold-list"))


@page("holds/<uuid:hold_id>/release/", "hold-release", Can.ADMINISTER, methods=POST)
def hold_release(request: HttpRequest, principal: Principal, hold_id: UUID) -> HttpResponse:
    holds.release_hold(principal, hold_id)
    messages.success(request, "The hold is released. Erasure and retention apply again.")
    return redirect("hold-list")
