from collections.abc import Callable
from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.audit.record import record
from governance.audit.signatures import canonical
from governance.console.kit.days import period
from governance.console.kit.downloads import attachment
from governance.console.kit.forms import LinesField, bound, form_page, reason_field
from governance.console.kit.lists import Linked, Shown, Table, choice_filter, list_page
from governance.console.kit.marks import badge, moment
from governance.console.kit.text import excerpt, name
from governance.console.routing import FORM, POST, page
from governance.erasure import proposals
from governance.erasure.access_request import subject_access
from governance.erasure.plans import Subject, preview
from governance.erasure.requests import needs_second_admin, request_erasure, visible_erasures
from governance.erasure.wiping import KEPT, SHARED
from governance.errors import Invalid
from governance.inputs import parse
from governance.models import Erasure, ErasureKind, ErasureState, Message, Receipt, Status
from governance.models.base import is_filled
from governance.recall.browse import record_view

_SAMPLE = 20
_CONFIRMATION = "erase"
_TITLES = {"episode": "Erasure of an episode", "retention": "Erasure by retention", "rescan": "Redaction by a rescan"}
_COUNTED = {
    "memories": "Memories",
    "messages": "Messages",
    "passages": "Passages in transcripts",
    "queries": "Stored queries",
    "notes": "Reasons and other notes",
    "fixtures": "Fixtures",
    KEPT: "Kept under a legal hold",
    SHARED: "Memories with a query or note that a hold keeps",
}


def _state(state: str) -> str:
    return badge(state, "warn" if state.lower() == ErasureState.PROPOSED else None)


class ErasureFilters(django_filters.FilterSet):
    kind = choice_filter(ErasureKind.choices, "Of")
    state = choice_filter(ErasureState.choices, "State")
    since, until = period()


class ErasureTable(Table):
    created_at = Linked("erasure-detail", "Asked for", moment)
    kind = Shown(badge, "Of")
    reason = Shown(excerpt, "Reason")
    requested_by = tables.Column("By")
    counts = tables.Column("Memories", empty_values=())
    state = Shown(_state, "State")

    def render_requested_by(self, value: str) -> str:
        return name(self.context[value])

    def render_counts(self, record: Erasure) -> str:
        has_run = record.state not in (ErasureState.PROPOSED, ErasureState.DECLINED)
        return f"{record.counts.get('memories', 0):,}" if has_run else "—"


class SubjectForm(forms.Form):
    scope = forms.CharField(required=False, empty_value=None, help_text="Everything in it, such as user:mika.")
    names = LinesField(required=False, help_text="One on each line. Finds whole-word mentions in every other scope.")
    values = LinesField(
        label="E-mail addresses, phone numbers or ids",
        required=False,
        help_text="One on each line. They are found even where they were redacted. Write phone numbers with +.",
    )


class ProposalForm(forms.Form):
    reason = reason_field(help_text="Auditors can read this, so name a ticket rather than the person.")


class ConfirmationForm(forms.Form):
    confirmation = forms.CharField(label=f"This cannot be undone. Type “{_CONFIRMATION}” to go on")

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"].lower() != _CONFIRMATION:
            raise forms.ValidationError(f"Type “{_CONFIRMATION}”.")
        return _CONFIRMATION


class ErasureForm(ConfirmationForm, ProposalForm):
    pass


@page("erasures/", "erasure-list", Can.AUDIT)
def erasure_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Erasure",
        ErasureTable,
        visible_erasures(principal).order_by("-id"),
        filters=ErasureFilters,
        proposed=visible_erasures(principal).filter(state=ErasureState.PROPOSED).count(),
        with_rows=lambda rows: labels(principal.tenant, (row.requested_by for row in rows)),
        empty="Nothing has been erased. A memory, message or episode is erased from its own page.",
        template="erasure/list.html",
    )


@page("erasures/<uuid:erasure_id>/", "erasure-detail", Can.AUDIT)
def erasure_detail(request: HttpRequest, principal: Principal, erasure_id: UUID) -> HttpResponse:
    erasure = gate.one(visible_erasures(principal), erasure_id)
    names = labels(principal.tenant, [erasure.requested_by, erasure.decided_by])
    may_settle = erasure.state == ErasureState.PROPOSED and principal.can(Can.ADMINISTER)
    context = {
        "title": _TITLES.get(erasure.kind, f"Erasure of a {erasure.kind}"),
        "erasure": erasure,
        "state": _state(erasure.state),
        "by": names[erasure.requested_by],
        "decided_by": names[erasure.decided_by],
        "counts": [(label, erasure.counts[name]) for name, label in _COUNTED.items() if name in erasure.counts],
        "may_settle": may_settle,
        "is_proposer": may_settle and proposals.is_proposer(principal, erasure),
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
    def erase(data: dict[str, Any]) -> HttpResponse:
        return redirect("erasure-detail", request_erasure(principal, subject, data["reason"]).id)

    proposing = needs_second_admin(principal)
    form = (ProposalForm if proposing else ErasureForm)(request.POST if "reason" in request.POST else None)
    return _preview_page(request, principal, subject, form, erase, carried=carried, proposing=proposing)


@page("erasures/<uuid:erasure_id>/confirm/", "erasure-confirm", Can.ADMINISTER, methods=FORM)
def confirm_proposal(request: HttpRequest, principal: Principal, erasure_id: UUID) -> HttpResponse:
    def confirm(data: dict[str, Any]) -> HttpResponse:
        return redirect("erasure-detail", proposals.confirm(principal, erasure_id).id)

    subject = proposals.subject_of(proposals.proposal(principal, erasure_id))
    return _preview_page(request, principal, subject, bound(request, ConfirmationForm), confirm)


@page("erasures/<uuid:erasure_id>/decline/", "erasure-decline", Can.ADMINISTER, methods=POST)
def decline_proposal(request: HttpRequest, principal: Principal, erasure_id: UUID) -> HttpResponse:
    proposals.decline(principal, erasure_id)
    messages.success(request, "Nothing was erased.")
    return redirect("erasure-list")


def _preview_page(
    request: HttpRequest,
    principal: Principal,
    subject: Subject,
    form: forms.Form,
    act: Callable[[dict[str, Any]], HttpResponse],
    **context: Any,
) -> HttpResponse:
    if form.is_valid():  # looking for a person again would take as long as it did the first time
        return act(form.cleaned_data)
    reach = preview(principal, subject)
    memories = gate.memories(principal).filter(id__in=reach["memory_ids"][:_SAMPLE]).select_related("scope")
    said = gate.scoped_rows(principal, Message, Can.ADMINISTER, "episode__scope__").select_related("episode__scope")
    context |= {
        "subject": subject,
        "reach": reach,
        "memories": list(memories.exclude(status=Status.ERASED).order_by("id")),
        "said": list(said.filter(is_filled("content"), id__in=reach["message_ids"][:_SAMPLE]).order_by("id")),
    }
    record_view(principal, [memory.id for memory in context["memories"]])
    for episode_id in {message.episode_id for message in context["said"]}:
        record(principal, "episode.viewed", episode_id)
    return form_page(request, f"Erase this {reach['kind']}?", form, act, template="erasure/confirm.html", **context)
