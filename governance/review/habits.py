"""What saves a reviewer typing: canned reasons, which the tenant shares, and each person's saved filters."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Invalid
from governance.inputs import Input, Name
from governance.models import CannedReason, Queue, SavedFilter
from governance.review.actions import ACTIONS, ACTIONS_OF
from governance.review.cases import CaseFilter
from governance.review.people import person_of

_MOST_KEPT = 50
# The first reason of each action is the one recorded when the reviewer gives none.
_BUILT_IN: dict[tuple[str, str], list[str]] = {
    (Queue.POISON, "reject"): ["Tries to steer agents", "Tries to leak data", "Fraud or phishing"],
    (Queue.POISON, "approve"): ["Harmless", "Describes an attack, and is not one", "A genuine instruction of ours"],
    (Queue.APPROVAL, "approve"): ["Correct, and belongs in this scope", "Checked with its owner"],
    (Queue.APPROVAL, "reject"): ["Does not belong in this scope", "Not true", "Too personal to share"],
    (Queue.CONFLICT, "keep_newer"): ["The newer one replaces the older"],
    (Queue.CONFLICT, "keep_older"): ["The newer one is wrong"],
    (Queue.CONFLICT, "keep_both"): ["Both are true"],
    (Queue.CONFLICT, "merge"): ["Each holds part of the truth"],
    (Queue.CONFLICT, "rescope"): ["True in another scope"],
    (Queue.DUPLICATE, "merge"): ["They say the same"],
    (Queue.DUPLICATE, "keep_both"): ["They differ in a way that matters"],
    (Queue.FEEDBACK, "suppress"): ["Should not be recalled", "Was never true"],
    (Queue.FEEDBACK, "keep"): ["Still true", "Checked with its owner"],
    (Queue.FEEDBACK, "end"): ["Was true, and no longer is"],
}


class NewReason(Input):
    action: Name
    text: Name


def usual_reason(queue: str, action: str) -> str:
    """Empty if the queue has no such action."""
    return next(iter(_BUILT_IN.get((queue, action), ())), "")


def canned_reasons(principal: Principal) -> QuerySet[CannedReason]:
    return gate.tenant_rows(principal, CannedReason, Can.REVIEW).order_by("id")


def other_reasons(principal: Principal, queue: str) -> list[tuple[str, str]]:
    """Actions with their reasons besides the usual one: the built-in ones, then the tenant's."""
    built_in = [(action, text) for action in ACTIONS_OF[queue] for text in _BUILT_IN[queue, action][1:]]
    return built_in + list(canned_reasons(principal).filter(action__in=ACTIONS_OF[queue]).values_list("action", "text"))


@transaction.atomic
def add_reason(principal: Principal, new: NewReason) -> CannedReason:
    if new.action not in ACTIONS:
        raise Invalid(f"action: must be one of {', '.join(ACTIONS)}")
    if canned_reasons(principal).count() >= _MOST_KEPT:
        raise Invalid(f"A tenant keeps at most {_MOST_KEPT} reasons. Remove one first.")
    text = redact(principal.tenant, new.text)
    reason = CannedReason.objects.create(tenant_id=principal.tenant_id, action=new.action, text=text)
    record(principal, "reason.added", reason.id, reason=new.action)
    return reason


@transaction.atomic
def remove_reason(principal: Principal, reason_id: UUID) -> None:
    """Decisions keep their own copy of the wording."""
    gate.one(canned_reasons(principal), reason_id).delete()
    record(principal, "reason.removed", reason_id)


def saved_filters(principal: Principal) -> QuerySet[SavedFilter]:
    mine = gate.tenant_rows(principal, SavedFilter, Can.REVIEW).filter(owner=person_of(principal))
    return mine.select_related("scope").order_by("id")


def filter_of(saved: SavedFilter) -> dict[str, str]:
    return saved.query | ({"scope": saved.scope.name} if saved.scope else {})


@transaction.atomic
def save_filter(principal: Principal, name: str, wanted: CaseFilter) -> SavedFilter:
    """Replaces this person's filter of the same name."""
    name = redact(principal.tenant, name)[:400]
    saved_filters(principal).filter(name=name).delete()
    if saved_filters(principal).count() >= _MOST_KEPT:
        raise Invalid(f"You can keep at most {_MOST_KEPT} filters. Remove one first.")
    scope = gate.scopes(principal).filter(name=wanted.scope).first()
    if wanted.scope and scope is None:
        raise Invalid("scope: no scope that you may read has this name")
    query = wanted.model_dump(mode="json", exclude_none=True, exclude={"scope"})
    saved = SavedFilter.objects.create(
        tenant_id=principal.tenant_id, owner=person_of(principal), name=name, scope=scope, query=query
    )
    record(principal, "filter.saved", saved.id)
    return saved


@transaction.atomic
def remove_filter(principal: Principal, filter_id: UUID) -> None:
    gate.one(saved_filters(principal), filter_id).delete()
    record(principal, "filter.removed", filter_id)
