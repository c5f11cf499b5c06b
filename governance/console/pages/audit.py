from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.http import urlencode

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.audit.keys import public_key_pem
from governance.audit.signatures import canonical
from governance.compliance import chain, exports
from governance.console.kit.days import day_input, period, whole_days
from governance.console.kit.downloads import attachment
from governance.console.kit.forms import bound, form_page
from governance.console.kit.lists import Shown, Table, link, list_page, search_filter
from governance.console.kit.marks import badge, moment, short_id
from governance.console.kit.text import name
from governance.console.routing import FORM, POST, page
from governance.inputs import parse
from governance.models import AuditEvent, JobState

_FORMATS = {
    "jsonl": "JSON Lines: signed, and verifiable with the public key alone",
    "pack": "Evidence pack: also policies, access lists, holds and receipts",
    "csv": "CSV, for a spreadsheet",
    "ocsf": "OCSF 1.8, for a SIEM",
}


def _filtering(label: str, **query: str) -> str:
    return format_html('<a href="?{}">{}</a>', urlencode(query), label)


class EventTable(Table):
    seq = tables.Column("No.", empty_values=())
    created_at = Shown(moment, "When", orderable=True)
    action = tables.Column("What")
    actor = tables.Column("Who")
    target = tables.Column("Target")
    reason = Shown(badge, "Why")

    def render_seq(self, record: AuditEvent) -> str:
        return link("audit-event", record.id, str(record.seq or "new"))

    def render_action(self, value: str) -> str:
        return _filtering(value, action=value)

    def render_actor(self, value: str) -> str:
        return _filtering(name(self.context[value]), actor=value)

    def render_target(self, value: str) -> str:
        return _filtering(short_id(value) if "-" in value and len(value) == 36 else value[:32], target=value)


class EventFilters(django_filters.FilterSet):
    action = search_filter("What, such as memory or key.created", lookup_expr="startswith")
    actor = django_filters.CharFilter(label="Who (id)")
    target = django_filters.CharFilter(label="Target id")
    request_id = django_filters.CharFilter(label="Request id")
    since, until = period()


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=_FORMATS, initial="jsonl", widget=forms.RadioSelect)
    since = forms.DateField(label="From", required=False, widget=day_input())
    until = forms.DateField(
        label="Through",
        required=False,
        widget=day_input(),
        help_text="Whole days in UTC. Leave both empty for everything.",
    )


def _events(principal: Principal) -> QuerySet[AuditEvent]:
    return gate.tenant_rows(principal, AuditEvent, Can.AUDIT)


@page("audit/", "audit-list", Can.AUDIT)
def audit_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Audit log",
        EventTable,
        _events(principal).order_by("-created_at"),
        filters=EventFilters,
        with_rows=lambda events: labels(principal.tenant, (event.actor for event in events)),
        empty="Nothing has happened yet.",
        template="audit/list.html",
        check=exports.audit_jobs(principal, exports.VERIFY).first(),
        **chain.chain_state(principal),
    )


@page("audit/events/<uuid:event_id>/", "audit-event", Can.AUDIT)
def audit_event(request: HttpRequest, principal: Principal, event_id: UUID) -> HttpResponse:
    event = gate.one(_events(principal), event_id)
    actor = labels(principal.tenant, [event.actor])[event.actor]
    return render(request, "audit/event.html", {"title": event.action, "event": event, "actor": actor})


@page("audit/verify/", "audit-verify", Can.AUDIT, methods=POST)
def audit_verify(request: HttpRequest, principal: Principal) -> HttpResponse:
    exports.request_check(principal)
    return redirect("audit-list")


@page("audit/exports/", "audit-exports", Can.AUDIT, methods=FORM)
def audit_exports(request: HttpRequest, principal: Principal) -> HttpResponse:
    def start(data: dict[str, Any]) -> HttpResponse:
        exports.request_export(principal, parse(exports.ExportRequest, data | whole_days(data["since"], data["until"])))
        return redirect("audit-exports")

    recent = list(exports.audit_jobs(principal, exports.EXPORT)[:20])
    context = {"exports": recent, "busy": any(job.state in (JobState.QUEUED, JobState.RUNNING) for job in recent)}
    form = bound(request, ExportForm)
    return form_page(request, "Export the audit log", form, start, template="audit/exports.html", **context)


@page("audit/exports/<uuid:export_id>/", "audit-download", Can.AUDIT)
def audit_download(request: HttpRequest, principal: Principal, export_id: UUID) -> HttpResponseBase:
    return FileResponse(exports.download(principal, export_id).open("rb"), as_attachment=True)


@page("audit/public-key/", "audit-public-key", Can.AUDIT)
def audit_public_key(request: HttpRequest, principal: Principal) -> HttpResponse:
    return attachment(public_key_pem(), "public-key.pem", "application/x-pem-file")


@page("audit/checkpoint/", "audit-checkpoint", Can.AUDIT)
def audit_checkpoint(request: HttpRequest, principal: Principal) -> HttpResponse:
    checkpoint = chain.latest_checkpoint(principal)
    return attachment(canonical(checkpoint) + b"\n", f"checkpoint-{checkpoint['seq']}.json", "application/json")
