"""One case: its page, its decision, and the way to the next."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from governance.access.principals import Can, Principal
from governance.console.kit.forms import typed_text
from governance.console.reviewing.case_view import case_context
from governance.console.reviewing.filters import carried, cases_in_view, id_in
from governance.console.reviewing.outcomes import last_outcome
from governance.console.routing import FORM, POST, note_refusal, page
from governance.errors import Conflict, Forbidden, Invalid, Refusal
from governance.inputs import parse
from governance.models import CaseStatus, ReviewCase
from governance.recall.browse import record_view
from governance.review import bulk, claims
from governance.review.actions import ACTIONS
from governance.review.cases import get_case, may_decide, visible
from governance.review.decisions import Choice, decide, undo
from governance.review.dossier import gather
from governance.review.floods import others_in_flood
from governance.review.habits import usual_reason
from governance.review.suppression import Reasoned


@page("queues/next/", "case-next", Can.REVIEW)
def case_next(request: HttpRequest, principal: Principal) -> HttpResponse:
    return _to_next_case(request, principal)


@page("queues/<uuid:case_id>/", "case-detail", Can.REVIEW, methods=FORM)
def case_detail(request: HttpRequest, principal: Principal, case_id: UUID) -> HttpResponse:
    if request.method == "GET":
        return _case_page(request, principal, get_case(principal, case_id))
    try:
        return _to_next_case(request, principal, **_decide(request, principal, get_case(principal, case_id)))
    except (Invalid, Conflict, Forbidden) as refusal:
        note_refusal(request, refusal)
        messages.error(request, f"Not done. {refusal}")
        return _case_page(request, principal, get_case(principal, case_id), refusal)


@page("queues/<uuid:case_id>/undo/", "case-undo", Can.REVIEW, methods=POST)
def case_undo(request: HttpRequest, principal: Principal, case_id: UUID) -> HttpResponse:
    reason = parse(Reasoned, {"reason": request.POST.get("reason", "").strip() or "Decided by mistake"}).reason
    try:
        undo(principal, case_id, reason, only=id_in(request.POST, "decision"))
    except Conflict as refusal:
        note_refusal(request, refusal)
        messages.error(request, f"Not undone. {refusal}")
    else:
        messages.success(request, "The decision is undone.")
    return _to_case(request, case_id)


@page("queues/<uuid:case_id>/claim/", "case-claim", Can.REVIEW, methods=POST)
def case_claim(request: HttpRequest, principal: Principal, case_id: UUID) -> HttpResponse:
    """The open page's heartbeat."""
    case = get_case(principal, case_id)
    is_mine = claims.claim(principal, case)
    return render(request, "reviews/claim.html", {"is_settled": case.status != CaseStatus.OPEN, "is_lost": not is_mine})


@page("queues/<uuid:case_id>/assign/", "case-assign", Can.REVIEW, methods=POST)
def case_assign(request: HttpRequest, principal: Principal, case_id: UUID) -> HttpResponse:
    claims.assign(principal, case_id, id_in(request.POST, "assignee"))
    return _to_case(request, case_id)


@page("queues/<uuid:case_id>/comment/", "case-comment", Can.REVIEW, methods=POST)
def case_comment(request: HttpRequest, principal: Principal, case_id: UUID) -> HttpResponse:
    case = get_case(principal, case_id)
    claims.comment(principal, case, parse(Reasoned, {"reason": request.POST.get("comment", "")}).reason)
    return _to_case(request, case_id)


def _case_page(
    request: HttpRequest, principal: Principal, case: ReviewCase, refusal: Refusal | None = None
) -> HttpResponse:
    dossier = gather(principal, case)
    is_claimed = claims.waits_for(principal, case)
    with transaction.atomic():
        record_view(principal, dossier.shown_ids())
        if is_claimed:
            claims.claim(principal, case)
    context = case_context(principal, dossier) | {
        "is_claimed": is_claimed,
        "may_decide": case.status == CaseStatus.OPEN and may_decide(principal, case),
        "open_count": visible(principal).filter(status=CaseStatus.OPEN, queue=case.queue).count(),
        "query": carried(request),
        "list_query": carried(request, after=None),
        "skip_query": carried(request, after=case.id),
        "last": last_outcome(request, principal),
        "typed": request.POST,
        "refusal": refusal,
    }
    return render(request, "reviews/case.html", context, status=refusal.status if refusal else 200)


def _decide(request: HttpRequest, principal: Principal, case: ReviewCase) -> dict[str, Any]:
    """Returns what the next page needs in order to offer an undo."""
    choice = _choice(request, case)
    # Choosing a proposal's action confirms it, so it must have been on the page.
    if "unproposed" in request.POST and case.proposed_by:
        raise Conflict("Another reviewer proposed a decision while you were reading. It is shown below.")
    newest = id_in(request.POST, "flood_through")
    if not newest:
        decide(principal, case.id, choice)
        return {"decided": case.id}
    # Writes that joined the flood after the page was drawn have not been seen.
    others = bulk.decidable(principal, others_in_flood(principal, case).filter(id__lte=newest), choice.action)
    return {"batch": bulk.decide_many(principal, others, choice.action, choice.reason, first=(case.id, choice)).id}


def _choice(request: HttpRequest, case: ReviewCase) -> Choice:
    form = request.POST
    action, _, canned = form.get("proposed" if "confirms" in form else "action", "").partition(":")
    reasons = filter(None, (canned, form.get("reason", "").strip()))
    given: dict[str, Any] = {
        "text": typed_text(form["text"]) if "text" in form else None,
        "without": form.getlist("without") or None,
        "memory_id": form.get("memory_id") or None,
        "scope": form.get("scope", "").strip() or None,
        "memory_ids": form.getlist("memory_ids") if "choosing" in form else None,
        "at": form.get("at") or None,
    }
    options = (
        {name: given[name] for name in ACTIONS[action].takes} if action in ACTIONS and "confirms" not in form else {}
    )
    reason = ". ".join(reasons) or usual_reason(case.queue, action)
    return parse(Choice, {"action": action, "reason": reason, "confirms": form.get("confirms"), **options})


def _to_next_case(request: HttpRequest, principal: Principal, **outcome: Any) -> HttpResponse:
    after = id_in(request.GET, "after")
    if case := claims.claim_next(principal, cases_in_view(request, principal), after):
        return _to_case(request, case.id, **outcome)
    skipped = " Any that you skipped are listed below." if after else ""
    messages.success(request, f"No further case is waiting for you here.{skipped}")
    return redirect(reverse("case-list") + carried(request, after=None, **outcome))


def _to_case(request: HttpRequest, case_id: UUID, **outcome: Any) -> HttpResponse:
    return redirect(reverse("case-detail", args=[case_id]) + carried(request, **outcome))
