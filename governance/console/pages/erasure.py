from typing import Any
from uuid import UUID

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.audit.signatures import canonical
from governance.console.kit.downloads import attachment
from governance.console.kit.forms import LinesField, bound, form_page, reason_field
from governance.console.kit.lists import Linked, Shown, Table, list_page
from governance.console.kit.marks import badge, moment, when
from governance.console.kit.text import excerpt, name
from governance.console.routing import FORM, POST, page
from governance.erasure import holds
from governance.erasure.access_request import subject_access
from governance.erasure.requests import Subject, preview, request_erasure, visible_erasures
from governance.errors import Invalid
from governance.inputs import parse
from governance.models import Erasure, Hold, Receipt, Status
from governance.recall.browse import record_view

_SAMPLE = 20
_CONFIRMATION = "erase"


class ErasureTable(Table):
    created_at = Linked("erasure-detail", "Asked for", moment)
    kind = Shown(badge, "Of")
    reason = Shown(excerpt, "Reason")
    requested_by = tables.Column("By")
    counts = tables.Column("Memories", empty_values=())
    state = Shown(badge, "State")

    def render_requested_by(self, value: str) -> str:
        return name(self.context[value])

    def render_counts(self, record: Erasure) -> str:
        return f"{record.counts.get('memories', 0):,}"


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


class SubjectForm(forms.Form):
    scope = forms.CharField(required=False, empty_value=None, help_text="Everything in it, such as user:mika.")
    names = LinesField(required=False, help_text="One on each line. Finds whole-word mentions in every other scope.")
    values = LinesField(
        label="E-mail addresses, phone numbers or ids",
        required=False,
        help_text="One on each line. They are found even where they were redacted. Write phone numbers with +.",
    )


class ConfirmForm(forms.Form):
    reason = reason_field(help_text="Auditors can read this, so name a ticket rather than the person.")
    confirmation = forms.CharField(label=f"This cannot be undone. Type “{_CONFIRMATION}” to go on")

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"].lower() != _CONFIRMATION:
            raise forms.ValidationError(f"Type “{_CONFIRMATION}”.")
        return _CONFIRMATION


class HoldForm(forms.Form):
    scope = forms.CharField(help_text="A scope such as user:mika, a whole kind such as team:*, or * for everything.")
    reason = reason_field()


@page("erasures/", "erasure-list", Can.AUDIT)
def erasure_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Erasure",
        ErasureTable,
        visible_erasures(principal).order_by("-id"),
        with_rows=lambda rows: labels(principal.tenant, (row.requested_by for row in rows)),
        empty="Nothing has been erased. A memory, message or episode is erased from its own page.",
        template="erasure/list.html",
    )


@page("erasures/<uuid:erasure_id>/", "erasure-detail", Can.AUDIT)
def erasure_detail(request: HttpRequest, principal: Principal, erasure_id: UUID) -> HttpResponse:
    erasure = gate.one(visible_erasures(principal), erasure_id)
    context = {
        "title": f"Erasure: {erasure.kind}",
        "erasure": erasure,
        "by": labels(principal.tenant, [erasure.requested_by])[erasure.requested_by],
        "counts": [(what.replace("_", " "), number) for what, number in erasure.counts.items()],
    }
    return render(request, "erasure/detail.html", context)


@page("erasures/receipts/<uuid:receipt_id>/", "erasure-receipt", Can.AUDIT)
def erasure_receipt(request: HttpRequest, principal: Principal, receipt_id: UUID) -> HttpResponse:
    receipt = gate.one(gate.tenant_rows(principal, Receipt, Can.AUDIT), receipt_id)
    return attachment(canonical(receipt.statement) + b"\n", f"receipt-{receipt.erasure_id}.json", "application/json")


@page("erasures/new/", "erase-person", Can.ADMINISTER, methods=FORM)
def erase_person(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    """Always posted, so that a person's name is in no URL."""
    form = bound(request, SubjectForm)

    def go_on(data: dict[str, Any]) -> Any:
        if not any(data.values()):
            raise Invalid("Give a scope, a name or a value.")
        subject = parse(Subject, data)
        if "export" in request.POST:
            headers = {"Content-Disposition": content_disposition_header(True, "subject-access.jsonl")}
            return StreamingHttpResponse(subject_access(principal, subject), "application/jsonl", headers=headers)
        return _confirm(request, principal, subject, carried=form)

    return form_page(request, "Erase or export a scope or a person", form, go_on, template="erasure/subject.html")


@page("erasures/memory/<uuid:memory_id>/", "erase-memory", Can.ADMINISTER, methods=FORM)
@page("erasures/message/<uuid:message_id>/", "erase-message", Can.ADMINISTER, methods=FORM)
@page("erasures/episode/<uuid:episode_id>/", "erase-episode", Can.ADMINISTER, methods=FORM)
def erase_one(request: HttpRequest, principal: Principal, **which: UUID) -> HttpResponse:
    return _confirm(request, principal, parse(Subject, which))


def _confirm(
    request: HttpRequest, principal: Principal, subject: Subject, carried: forms.Form | None = None
) -> HttpResponse:
    reach = preview(principal, subject)
    sample = gate.memories(principal).filter(id__in=reach["memory_ids"][:_SAMPLE]).exclude(status=Status.ERASED)
    memories = list(sample.select_related("scope").order_by("id"))
    record_view(principal, [memory.id for memory in memories])
    form = ConfirmForm(request.POST if "confirmation" in request.POST else None)

    def erase(data: dict[str, Any]) -> HttpResponse:
        return redirect("erasure-detail", request_erasure(principal, subject, data["reason"]).id)

    context = {"reach": reach, "memories": memories, "carried": carried}
    return form_page(request, f"Erase this {reach['kind']}?", form, erase, template="erasure/confirm.html", **context)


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
        holds.place_hold(principal, parse(holds.NewHold, data))
        messages.success(request, "The hold is in force.")
        return redirect("hold-list")

    return form_page(request, "Place a legal hold", bound(request, HoldForm), place, submit="Place the hold")


@page("holds/<uuid:hold_id>/release/", "hold-release", Can.ADMINISTER, methods=POST)
def hold_release(request: HttpRequest, principal: Principal, hold_id: UUID) -> HttpResponse:
    holds.release_hold(principal, hold_id)
    messages.success(request, "The hold is released. Erasure and retention apply again.")
    return redirect("hold-list")
