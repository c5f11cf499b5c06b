import io
from typing import Any
from uuid import UUID

import django_filters
import orjson
from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.dateparse import parse_datetime

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.console.kit.downloads import attachment
from governance.console.kit.forms import ReasonForm, bound, form_page, moment_field, reason_field
from governance.console.kit.lists import NUMBER, Linked, Shown, Table, choice_filter, list_page
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.pages.memory_changes import kind_field
from governance.console.routing import FORM, page
from governance.errors import Invalid, NotFound
from governance.files.spreadsheets import write_csv
from governance.inputs import Actor, parse
from governance.models import Effect, Episode, Source
from governance.recall.browse import record_view
from governance.review import incidents
from governance.review.incidents_match import Match, actor_in
from governance.review.incidents_report import exposure_of, hits_of, preview, report
from governance.review.writers import key_choices


def offer_keys(form: forms.Form, principal: Principal, none: str) -> None:
    """The menu has the keys that were used last. A link can name any other writer."""
    choices, given = key_choices(principal), form.data.get("key")
    extra = [(given, given)] if given and given not in dict(choices) else []
    form.fields["key"].widget.choices = [("", none), *extra, *choices]


class MatchForm(forms.Form):
    key = forms.CharField(required=False, max_length=200, widget=forms.Select)
    source = forms.ChoiceField(required=False, choices=[("", "Any"), *Source.choices])
    episode = forms.CharField(required=False, max_length=200)
    agent = forms.CharField(required=False, max_length=200)
    run = forms.CharField(required=False, max_length=200)
    since = moment_field("Written from")
    until = moment_field("Until")
    batch = forms.UUIDField(required=False, widget=forms.HiddenInput)


class SuppressAllForm(forms.Form):
    kind = kind_field()
    reason = reason_field()
    derived = forms.BooleanField(label="Also suppress what was made from them", required=False, initial=True)
    revoke_key = forms.BooleanField(
        label="Also revoke the key", required=False, help_text="Undoing the incident does not bring the key back."
    )


class IncidentTable(Table):
    reason = Linked("incident-detail", "Reason")
    size = Shown("{:,}".format, "Memories", attrs=NUMBER)
    state = Shown(badge, "State")
    opened_by = Shown(str, "Opened by")
    created_at = Shown(when, "When")

    def render_opened_by(self, value: str) -> str:
        return name(self.context[value])


class MemberTable(Table):
    memory__text = Linked("memory-detail", "Memory", key="memory_id")
    memory__scope = Shown(name, "Scope")
    derived = Shown(lambda derived: "Made from a match" if derived else "Matched", "Why")
    effect = Shown(str, "Effect")
    memory__status = Shown(badge, "Status now")


class MemberFilters(django_filters.FilterSet):
    effect = choice_filter(Effect.choices, "Effect")
    derived = choice_filter([("False", "Matched"), ("True", "Made from a match")], "Why")


@page("incidents/", "incident-list", Can.REVIEW)
def incident_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Incidents",
        IncidentTable,
        incidents.visible(principal).order_by("-id"),
        with_rows=lambda rows: labels(principal.tenant, {row.opened_by for row in rows}),
        template="incidents/list.html",
        subtitle="When a key leaks or a source is poisoned, suppress everything that it wrote in one step.",
        empty="No incidents so far. A new one begins with a preview, which changes nothing.",
    )


@page("incidents/new/", "incident-create", Can.REVIEW, methods=FORM)
def incident_create(request: HttpRequest, principal: Principal) -> HttpResponse:
    """The match is in the URL, so a preview can be shared, and the form beside it is posted to the same URL."""
    choice = MatchForm(request.GET or None)
    offer_keys(choice, principal, "Any")
    context: dict[str, Any] = {
        "choice": choice,
        "subtitle": "Nothing changes until you have seen the preview and confirmed.",
    }
    given = {field: value for field, value in choice.cleaned_data.items() if value} if choice.is_valid() else None
    try:
        context["preview"] = (
            None if given is None else preview(principal, parse(Match, given), whole="whole" in request.GET)
        )
    except (Invalid, NotFound) as refusal:
        choice.add_error(None, str(refusal) if given else "Choose at least one condition.")
    if given is None or choice.errors:
        return render(request, "incidents/create.html", context | {"title": "New incident"})

    form = bound(request, SuppressAllForm)
    if not (principal.can(Can.ADMINISTER) and context["preview"].criteria.get("key", "").startswith("key:")):
        del form.fields["revoke_key"]

    def act(data: dict[str, Any]) -> HttpResponse:
        incident = incidents.open_incident(principal, parse(incidents.NewIncident, data | {"match": given}))
        messages.success(request, "Done. No agent is shown these memories any more.")
        return redirect("incident-detail", incident.id)

    return form_page(request, "New incident", form, act, template="incidents/create.html", **context)


@page("incidents/<uuid:incident_id>/", "incident-detail", Can.REVIEW)
def incident_detail(request: HttpRequest, principal: Principal, incident_id: UUID) -> HttpResponse:
    incident = incidents.get_incident(principal, incident_id)
    refs = {"opener": incident.opened_by, "undoer": incident.undone_by, "writer": incident.match.get("key", "")}
    names = labels(principal.tenant, refs.values())
    recall_ids = hits_of(incident).values_list("recall_id", flat=True).distinct()
    return list_page(
        request,
        "Incident",
        MemberTable,
        incident.members.select_related("memory__scope").order_by("id"),
        filters=MemberFilters,
        with_rows=lambda rows: record_view(principal, [row.memory_id for row in rows]),
        template="incidents/detail.html",
        empty="It has no memories.",
        incident=incident,
        actor=actor_in(principal, incident.match),
        period={end: parse_datetime(incident.match.get(end, "")) for end in ("since", "until")},
        names={role: names[ref] for role, ref in refs.items()},
        episode=gate.scoped_rows(principal, Episode, Can.REVIEW).filter(id=incident.match.get("episode_id")).first(),
        effects=dict(incident.members.values_list("effect").annotate(count=Count("*"))),
        exposure=exposure_of(principal, sorted(recall_ids)),
    )


@page("incidents/<uuid:incident_id>/undo/", "incident-undo", Can.REVIEW, methods=FORM)
def incident_undo(request: HttpRequest, principal: Principal, incident_id: UUID) -> HttpResponse:
    incident = incidents.get_incident(principal, incident_id)
    back = reverse("incident-detail", args=[incident.id])

    def act(data: dict[str, Any]) -> HttpResponse:
        incidents.undo_incident(principal, incident.id, data["reason"])
        messages.success(request, "The incident is undone.")
        return redirect(back)

    subtitle = "Its memories return to the state that they had, unless another incident or a later decision holds them."
    words = {"subtitle": subtitle, "submit": "Undo the incident", "cancel": back}
    return form_page(request, "Undo this incident", bound(request, ReasonForm), act, **words)


@page("incidents/<uuid:incident_id>/report/", "incident-report", Can.REVIEW)
def incident_report(request: HttpRequest, principal: Principal, incident_id: UUID) -> HttpResponse:
    """As JSON or, with `?sheet=`, one of its two tables as CSV."""
    sheet = request.GET.get("sheet")
    if sheet not in (None, "memories", "recalls"):
        raise Invalid("sheet: must be memories or recalls")
    whole = report(principal, incidents.get_incident(principal, incident_id))
    if sheet is None:
        content = orjson.dumps(whole, option=orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z)
        return attachment(content, f"incident-{incident_id}.json", "application/json")
    file = io.BytesIO()
    if sheet == "memories":
        header = ["memory_id", "scope", "source", "writer", "created_at", "derived", "effect", "status", "text"]
        rows = whole["memories"]
    else:
        header = ["recall_id", "at", "reader", "reader_name", *Actor.model_fields, "query", "memory_id"]
        rows = [each | each["actor"] | {"memory_id": key} for each in whole["recalls"] for key in each["memory_ids"]]
    write_csv(file, header, ([row.get(column) for column in header] for row in rows))
    return attachment(file.getvalue(), f"incident-{incident_id}-{sheet}.csv", "text/csv; charset=utf-8")
