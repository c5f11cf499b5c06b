"""The list of cases, with saved filters and bulk decisions."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from governance import limits
from governance.access.principals import Can, Principal
from governance.console.kit.forms import bound, form_page, reason_field
from governance.console.kit.lists import list_page
from governance.console.reviewing.filters import CaseFilters, carried, cases_in_view, list_url, shows_floods, wanted_by
from governance.console.reviewing.outcomes import last_outcome
from governance.console.reviewing.table import CaseTable, look_up
from governance.console.routing import FORM, POST, note_refusal, page
from governance.errors import Conflict
from governance.inputs import Input, Moment, Name, parse
from governance.models import Queue, ReviewCase
from governance.review import bulk, habits
from governance.review.actions import ACTIONS, ACTIONS_OF
from governance.review.cases import visible
from governance.review.overview import open_counts, waiting_reflections
from governance.review.rules import QUEUES, title_of


class Selection(Input):
    ids: list[UUID]


class Counted(Input):
    at: Moment


class Named(Input):
    name: Name


class BulkForm(forms.Form):
    reason = reason_field(help_text="Recorded with each decision.")
    count = forms.IntegerField(widget=forms.HiddenInput)


class CannedReasonForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, action.label) for name, action in ACTIONS.items() if name != "rescope"])
    text = forms.CharField(label="Reason", max_length=limits.NAME_CHARS)


@page("queues/", "case-list", Can.REVIEW)
def case_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    wanted, counts = wanted_by(request), open_counts(principal)
    offered = [name for name in ACTIONS_OF.get(wanted.queue or "", ACTIONS) if name != "rescope"]
    saved = [(each, {"status": "any"} | habits.filter_of(each)) for each in habits.saved_filters(principal)]
    return list_page(
        request,
        "Queues",
        CaseTable,
        visible(principal),
        filters=CaseFilters,
        with_rows=lambda cases: look_up(request, principal, cases),
        template="reviews/list.html",
        empty="No case is waiting. Held writes, conflicts and reports from agents arrive here.",
        wanted=wanted,
        holds=QUEUES.get(wanted.queue or ""),
        reflections=waiting_reflections(principal),
        is_filtered=any(wanted.model_dump(exclude={"queue", "status"}).values()) or wanted.status != "open",
        query=carried(request, after=None),
        tabs=[
            (queue, count, carried(request, queue=queue))
            for queue, count in {"": sum(counts.values()), **counts}.items()
        ],
        saved=[(each, list_url(**query)) for each, query in saved],
        bulk_actions=[(name, ACTIONS[name].label) for name in offered],
        last=last_outcome(request, principal),
    )


@page("queues/bulk/", "case-bulk", Can.REVIEW, methods=POST)
def case_bulk(request: HttpRequest, principal: Principal) -> HttpResponse:
    """Posted twice: first for the count, then with it."""
    action, cases = request.POST.get("action", ""), _selected(request, principal)
    # Cases that arrive after the count have not been seen, and in a flood they would change it without end.
    counted_at = parse(Counted, {"at": request.POST.get("counted_at") or timezone.now()}).at
    cases = cases.filter(created_at__lte=counted_at)
    case_ids = bulk.decidable(principal, cases, action)
    by_rule = cases.values_list("queue", "rule").annotate(count=Count("*")).order_by("-count")
    kinds = [(queue, title_of(rule), count, action in ACTIONS_OF[queue]) for queue, rule, count in by_rule]
    usual = next((habits.usual_reason(queue, action) for queue, *_, applies in kinds if applies), "")
    form = BulkForm(request.POST if "count" in request.POST else None, initial={"reason": usual})

    def act(data: dict[str, Any]) -> HttpResponse:
        batch = bulk.decide_many(principal, case_ids, action, data["reason"], expected=data["count"])
        return redirect(reverse("batch-detail", args=[batch.id]) + carried(request))

    return form_page(
        request,
        f"{ACTIONS[action].label}: {len(case_ids):,} case{pluralize(case_ids)}",
        form,
        act,
        template="reviews/bulk.html",
        count=len(case_ids),
        passed_over=sum(count for _, _, count, _ in kinds) - len(case_ids),
        counted_at=counted_at.isoformat(),
        releases_poison=action == "approve" and any(queue == Queue.POISON for queue, *_ in kinds),
        kinds=kinds,
        label=ACTIONS[action].label,
        repeated=[(name, value) for name in ("action", "ids", "all") for value in request.POST.getlist(name)],
        query=carried(request),
    )


def _selected(request: HttpRequest, principal: Principal) -> QuerySet[ReviewCase]:
    cases = cases_in_view(request, principal)
    if request.POST.get("all"):
        return cases
    ids = parse(Selection, {"ids": request.POST.getlist("ids")}).ids
    floods = cases.filter(id__in=ids).exclude(flood=None).values_list("flood", flat=True)
    return cases.filter(Q(id__in=ids) | Q(flood__in=list(floods) if shows_floods(wanted_by(request)) else []))


@page("queues/bulk/<uuid:review_batch_id>/", "batch-detail", Can.REVIEW, methods=FORM)
def batch_detail(request: HttpRequest, principal: Principal, review_batch_id: UUID) -> HttpResponse:
    if request.method == "POST":
        try:
            review_batch_id = bulk.undo_many(principal, review_batch_id, "Decided by mistake").id
        except Conflict as refusal:
            note_refusal(request, refusal)
            messages.error(request, f"Not undone. {refusal}")
        return redirect(reverse("batch-detail", args=[review_batch_id]) + carried(request))
    batch = bulk.describe_batch(bulk.get_batch(principal, review_batch_id))
    label = ACTIONS[batch["action"]].label
    context = {
        "title": f"Undoing “{label}”" if batch["undoes"] else f"Bulk decision: {label}",
        "batch": batch,
        "skipped": [(count, bulk.SKIPPED[cause]) for cause, count in batch["skipped"].items()],
        "query": carried(request),
    }
    return render(request, "reviews/batch.html", context)


@page("queues/filters/", "filter-save", Can.REVIEW, methods=POST)
def filter_save(request: HttpRequest, principal: Principal) -> HttpResponse:
    habits.save_filter(principal, parse(Named, {"name": request.POST.get("name", "")}).name, wanted_by(request))
    return redirect(reverse("case-list") + carried(request))


@page("queues/filters/<uuid:filter_id>/remove/", "filter-remove", Can.REVIEW, methods=POST)
def filter_remove(request: HttpRequest, principal: Principal, filter_id: UUID) -> HttpResponse:
    habits.remove_filter(principal, filter_id)
    return redirect("case-list")


@page("queues/reasons/", "reason-list", Can.REVIEW, methods=FORM)
def reason_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    def act(data: dict[str, Any]) -> HttpResponse:
        habits.add_reason(principal, parse(habits.NewReason, data))
        messages.success(request, "The reason is added.")
        return redirect("reason-list")

    reasons = [(each, ACTIONS[each.action].label) for each in habits.canned_reasons(principal)]
    form = bound(request, CannedReasonForm)
    return form_page(request, "Canned reasons", form, act, template="reviews/reasons.html", reasons=reasons)


@page("queues/reasons/<uuid:reason_id>/remove/", "reason-remove", Can.REVIEW, methods=POST)
def reason_remove(request: HttpRequest, principal: Principal, reason_id: UUID) -> HttpResponse:
    habits.remove_reason(principal, reason_id)
    return redirect("reason-list")
