"""Finding cases. A reviewer sees one only if they may read the scopes of all its memories."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import Field

from governance.access import gate
from governance.access.grants import Grants, ScopeName
from governance.access.principals import Can, Principal
from governance.inputs import Input, Moment
from governance.models import CaseMemory, CaseStatus, Decision, DecisionState, Memory, Queue, ReviewCase, Source
from governance.review.people import person_of

STANDING = (DecisionState.APPLIED, DecisionState.PROPOSED)
OVERTURNED = (DecisionState.UNDONE, DecisionState.DECLINED)


class CaseFilter(Input):
    queue: Queue | None = None
    status: CaseStatus | None = None
    scope: ScopeName | None = None
    source: Source | None = None
    rule: Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")] | None = None
    only: Literal["mine", "unassigned", "overdue", "proposed", "overturned", "late", "own_write"] | None = None
    since: Moment | None = Field(
        default=None, description="Settled since then or, with only=overturned, first decided."
    )
    flood: UUID | None = None
    memory: UUID | None = None


def visible(principal: Principal) -> QuerySet[ReviewCase]:
    return _within(principal.read, gate.scoped_rows(principal, ReviewCase, Can.REVIEW))


def decidable_by(principal: Principal, cases: QuerySet[ReviewCase]) -> QuerySet[ReviewCase]:
    return _within(principal.write, cases)


def may_decide(principal: Principal, case: ReviewCase) -> bool:
    return principal.write.everything or decidable_by(principal, ReviewCase.objects.filter(id=case.id)).exists()


def _within(granted: Grants, cases: QuerySet[ReviewCase]) -> QuerySet[ReviewCase]:
    if granted.everything:
        return cases
    outside = CaseMemory.objects.filter(case=OuterRef("id")).exclude(granted.condition("memory__scope__"))
    return cases.filter(~Exists(outside))


def get_case(principal: Principal, case_id: UUID) -> ReviewCase:
    return gate.one(visible(principal), case_id)


def matching(principal: Principal, wanted: CaseFilter) -> QuerySet[ReviewCase]:
    cases = visible(principal).filter(
        **wanted.model_dump(include={"queue", "status", "rule", "flood"}, exclude_none=True)
    )
    members = CaseMemory.objects.filter(case=OuterRef("id"))
    if wanted.scope:
        principal.require_read(wanted.scope)
        cases = cases.filter(scope__name=wanted.scope)
    if wanted.source:
        cases = cases.filter(Exists(members.filter(memory__source=wanted.source)))
    if wanted.memory:
        cases = cases.filter(id__in=CaseMemory.objects.filter(memory_id=wanted.memory).values("case_id"))
    if wanted.since and wanted.only != "overturned":
        cases = cases.filter(settled_at__gte=wanted.since)
    return cases.filter(condition(principal, wanted.only, wanted.since)) if wanted.only else cases


def condition(principal: Principal, only: str, since: datetime | None = None) -> Q:
    decisions = Decision.objects.filter(tenant_id=principal.tenant_id, **{"created_at__gte": since} if since else {})
    conditions = {
        "mine": lambda: Q(assigned_to=person_of(principal)),
        "unassigned": lambda: Q(assigned_to=""),
        "overdue": lambda: Q(status=CaseStatus.OPEN, due_at__lt=timezone.now()),
        "proposed": lambda: Q(status=CaseStatus.OPEN) & ~Q(proposed_by=""),
        "late": lambda: Q(status=CaseStatus.DECIDED, settled_at__gt=F("due_at")),
        "overturned": lambda: Q(id__in=decisions.filter(state__in=OVERTURNED).values("case_id")),
        "own_write": lambda: Q(id__in=decisions.filter(own_write=True).values("case_id")),
    }
    return conditions[only]()


def one_per_flood(cases: QuerySet[ReviewCase]) -> QuerySet[ReviewCase]:
    earlier = cases.filter(flood=OuterRef("flood"), id__lt=OuterRef("id"))
    return cases.filter(Q(flood=None) | ~Exists(earlier))


def members_of(case: ReviewCase) -> QuerySet[Memory]:
    """Oldest observation first."""
    return (
        Memory.objects.filter(case_members__case=case).select_related("scope", "episode").order_by("observed_at", "id")
    )


def finding_of(case: ReviewCase, rule: str) -> dict[str, Any]:
    """Empty if the case has none with this rule."""
    return next((finding for finding in case.findings if finding["rule"] == rule), {})


def standing_decision(case: ReviewCase) -> Decision | None:
    return case.decisions.filter(state__in=STANDING).order_by("id").last()


def describe_cases(cases: Sequence[ReviewCase]) -> list[dict[str, Any]]:
    """Ids and codes only, so there is no read of text to record."""
    memory_ids = defaultdict(list)
    members = CaseMemory.objects.filter(case__in=cases).order_by("memory__observed_at", "memory_id")
    for case_id, memory_id in members.values_list("case_id", "memory_id"):
        memory_ids[case_id].append(memory_id)
    decisions = Decision.objects.filter(case__in=cases, state__in=STANDING).order_by("id")
    shown = decisions.values("case_id", "id", "action", "state", "decided_by", "confirmed_by", "created_at")
    standing = {decision.pop("case_id"): decision for decision in map(dict, shown)}
    return [
        {
            "id": case.id,
            "queue": case.queue,
            "status": case.status,
            "memory_ids": memory_ids[case.id],
            "findings": case.findings,
            "created_at": case.created_at,
            "due_at": case.due_at,
            "flood": case.flood,
            "assigned_to": case.assigned_to or None,
            "claimed_by": claimant(case) or None,
            "decision": standing.get(case.id),
        }
        for case in cases
    ]


def claimant(case: ReviewCase) -> str:
    return case.claimed_by if case.claimed_until and case.claimed_until > timezone.now() else ""
