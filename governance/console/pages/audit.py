import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet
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
from governance.console.kit.lists import Filters, Shown, Table, link, list_page, search_filter
from governance.console.kit.marks import badge, moment, short_id
from governance.console.kit.text import name
from governance.console.routing import FORM, POST, page
from governance.inputs import parse
from governance.models import ApiKey, AuditEvent, JobState, User

_FORMATS = {
    "jsonl": "JSON Lines: signed, and verifiable with the public key alone",
    "pack": "Evidence pack: also policies, access lists, holds and receipts",
    "csv": "CSV, for a spreadsheet",
    "ocsf": "OCSF 1.8, for a SIEM",
}


# By the noun of an action: the page of its target, and what one needs to open it.
_TARGET_PAGES = {
    "memory": ("memory-detail", Can.REVIEW),
    "case": ("case-detail", Can.REVIEW),
    "recall": ("recall-detail", Can.REVIEW),
    "incident": ("incident-detail", Can.REVIEW),
    "key": ("key-detail", Can.AUDIT),
}
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def _filtering(label: str, **query: str) -> str:
    return format_html('<a href="?{}">{}</a>', urlencode(query), label)


def _names_in(principal: Principal, events: Sequence[AuditEvent]) -> dict[str, str]:
    """Of their actors, and of the targets that are a member, a key or the tenant."""
    names = labels(principal.tenant, (event.actor for event in events))
    targets = [f"{kind}:{event.target}" for event in events if _ID.fullmatch(event.target) for kind in ("user", "key")]
    names |= {ref.partition(":")[2]: label for ref, label in labels(principal.tenant, targets).items() if label != ref}
    return names | {str(principal.tenant_id): principal.tenant.name}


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
        if value in self.context:
            return _filtering(name(self.context[value]), target=value)
        return _filtering(short_id(value) if _ID.fullmatch(value) else value[:32], target=value)


def _hinted(hint: str) -> forms.TextInput:
    return forms.TextInput({"placeholder": hint, "autocomplete": "off"})


class EventFilters(Filters):
    action = search_filter("What, such as key.revoked", lookup_expr="icontains")
    actor = django_filters.CharFilter(label="Who", method="by", widget=_hinted("Email or key name"))
    target = django_filters.CharFilter(label="About", method="about", widget=_hinted("An id, or its end"))
    since, until = period()
    request_id = django_filters.CharFilter(label="Request id")

    def by(self, events: QuerySet[AuditEvent], field: str, who: str) -> QuerySet[AuditEvent]:
        """People who have left are found too."""
        people = User.objects.filter(email=who.lower()).values_list("id", flat=True)
        keys = ApiKey.objects.filter(tenant=self.principal.tenant, name__icontains=who).values_list("id", flat=True)
        refs = [who.lower(), *(f"user:{each}" for each in people), *(f"key:{each}" for each in keys)]
        return events.filter(actor__in=refs)

    def about(self, events: QuerySet[AuditEvent], field: str, ending: str) -> QuerySet[AuditEvent]:
        """Also where it is one of several, as a memory is in a recall."""
        return events.filter(Q(target__iendswith=ending) | Q(data__icontains=f'{ending}"'))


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
        with_rows=lambda events: _names_in(principal, events),
        empty="Nothing has happened yet.",
        template="audit/list.html",
        check=exports.audit_jobs(principal, exports.VERIFY).first(),
        **chain.chain_state(principal),
    )


@page("audit/events/<uuid:event_id>/", "audit-event", Can.AUDIT)
def audit_event(request: HttpRequest, principal: Principal, event_id: UUID) -> HttpResponse:
    event = gate.one(_events(principal), event_id)
    names, noun = _names_in(principal, [event]), event.action.partition(".")[0]
    target_page, needs = _TARGET_PAGES.get(noun, (None, Can.AUDIT))
    is_linked = principal.can(needs) and _ID.fullmatch(event.target) and event.target != str(principal.tenant_id)
    context = {
        "title": event.action,
        "event": event,
        "actor": names[event.actor],
        "target": names.get(event.target),
        "noun": noun,
        "target_page": target_page if is_linked else None,
        "data": [
            (field.replace("_", " "), each if isinstance(each, list) else [each]) for field, each in event.data.items()
        ],
    }
    return render(request, "audit/event.html", context)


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
    path = exports.download(principal, export_id)
    made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    filename = f"audit-{principal.tenant.slug}-{made:%Y-%m-%d-%H%M%S}{''.join(path.suffixes)}"
    return FileResponse(path.open("rb"), as_attachment=True, filename=filename)


@page("audit/public-key/", "audit-public-key", Can.AUDIT)
def audit_public_key(request: HttpRequest, principal: Principal) -> HttpResponse:
    return attachment(public_key_pem(), "public-key.pem", "application/x-pem-file")


@page("audit/checkpoint/", "audit-checkpoint", Can.AUDIT)
def audit_checkpoint(request: HttpRequest, principal: Principal) -> HttpResponse:
    checkpoint = chain.latest_checkpoint(principal)
    return attachment(canonical(checkpoint) + b"\n", f"checkpoint-{checkpoint['seq']}.json", "application/json")
