from datetime import datetime, timedelta
from typing import Any, Self
from uuid import UUID

from django.utils import timezone
from ninja import Query
from pydantic import BaseModel, Field, model_validator

from governance import limits
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.audit.record import record
from governance.errors import Conflict, NotFound
from governance.inputs import Input, Name, Reason
from governance.models import CaseStatus, Decision, DecisionState, Queue
from governance.review import bulk, claims, reports
from governance.review.cases import CaseFilter, describe_cases, get_case, matching, visible
from governance.review.decisions import Choice, decide, undo
from governance.review.dossier import history_of
from governance.review.flags import Flag, flag
from governance.review.suppression import Reasoned

router = Router(tags=["reviews"])


class StandingDecision(BaseModel):
    id: UUID
    action: str
    state: DecisionState
    decided_by: str
    confirmed_by: str
    created_at: datetime


class FindingView(BaseModel, extra="allow"):
    """Why the case was opened. A rule may add fields of its own."""

    rule: str
    field: str | None = None
    start: int | None = None
    end: int | None = None
    score: float | None = None


class CaseView(BaseModel):
    id: UUID
    queue: Queue
    status: CaseStatus
    memory_ids: list[UUID]
    findings: list[FindingView]
    created_at: datetime
    due_at: datetime
    flood: UUID | None
    assigned_to: str | None
    claimed_by: str | None
    decision: StandingDecision | None


class HistoryEntry(BaseModel):
    """A decision, or with no `action` a comment."""

    id: UUID
    at: datetime
    by: str
    text: str
    action: str | None = None
    state: DecisionState | None = None


class CaseWithHistory(CaseView):
    history: list[HistoryEntry]


class Assignment(Input):
    assignee: UUID | None = Field(description="A member's user id, or null for nobody.")


class Remark(Input):
    text: Reason


class BulkDecision(Input):
    action: Name
    reason: Reason
    ids: list[UUID] | None = Field(None, max_length=limits.BATCH)
    match: CaseFilter | None = None
    dry_run: bool = False
    count: int | None = Field(None, description="What a dry run answered. 409 if it no longer holds.")

    @model_validator(mode="after")
    def _names_its_cases(self) -> Self:
        if (self.ids is None) == (self.match is None):
            raise ValueError("give either ids or match")
        if self.match and not self.dry_run and self.count is None:
            raise ValueError("count: required with match; a dry_run answers it")
        return self


class CountView(BaseModel):
    count: int


class BulkView(CountView):
    id: UUID
    action: str
    undoes: UUID | None
    done: int
    proposed: int
    skipped: dict[str, int]
    finished: bool


class QueueReport(BaseModel):
    queue: Queue
    decided: int
    closed: int
    late: int
    overturned: int
    own_write: int
    median_seconds: float | None
    p90_seconds: float | None


class ReviewReportView(BaseModel):
    queues: list[QueueReport]
    spot_check: list[UUID]


class Period(Input):
    days: int = Field(30, ge=1, le=3650)


@router.get("/reviews", response=Page[CaseView])
def list_reviews(request: Request, wanted: Query[CaseFilter], paging: Query[Paging]) -> Any:
    """Oldest first. A pair's `memory_ids` are the older, then the newer."""
    return paged(matching(request.auth, wanted), paging, describe_cases, newest_first=False)


@router.post("/reviews/{uuid:case_id}/decision", response=CaseView)
def decide_review(request: Request, case_id: UUID, body: Choice) -> Any:
    """409 if already decided. Where policy asks for a second reviewer, the case stays open until one agrees."""
    return describe_cases([decide(request.auth, case_id, body)])[0]


@router.post("/reviews/{uuid:case_id}/undo", response=CaseView)
def undo_review(request: Request, case_id: UUID, body: Reasoned) -> Any:
    """Takes back the decision and all that it changed, or withdraws a proposal."""
    return describe_cases([undo(request.auth, case_id, body.reason)])[0]


@router.post("/reviews", response={201: CaseView})
def flag_memories(request: Request, body: Flag) -> Any:
    """Open a case on two memories that conflict or repeat each other, or on one that is doubtful or harmful."""
    return 201, describe_cases([flag(request.auth, body)])[0]


@router.get("/reviews/{uuid:case_id}", response=CaseWithHistory)
def get_review(request: Request, case_id: UUID) -> Any:
    case = get_case(request.auth, case_id)
    record(request.auth, "case.viewed", case.id)
    history = [
        {"id": entry.id, "at": entry.created_at}
        | (
            {"by": entry.decided_by, "text": entry.reason, "action": entry.action, "state": entry.state}
            if isinstance(entry, Decision)
            else {"by": entry.author, "text": entry.text}
        )
        for entry in history_of(case)
    ]
    return describe_cases([case])[0] | {"history": history}


@router.post("/reviews/{uuid:case_id}/claim", response=CaseView)
def claim_review(request: Request, case_id: UUID) -> Any:
    """Keeps other reviewers away for two minutes. Call again to renew it."""
    case = get_case(request.auth, case_id)
    if not claims.claim(request.auth, case):
        raise Conflict("This case is not open, or another reviewer has claimed it.")
    return describe_cases([case])[0]


@router.post("/reviews/{uuid:case_id}/assignment", response=CaseView)
def assign_review(request: Request, case_id: UUID, body: Assignment) -> Any:
    return describe_cases([claims.assign(request.auth, case_id, body.assignee)])[0]


@router.post("/reviews/{uuid:case_id}/comments", response={201: HistoryEntry})
def comment_on_review(request: Request, case_id: UUID, body: Remark) -> Any:
    added = claims.comment(request.auth, get_case(request.auth, case_id), body.text)
    return 201, {"id": added.id, "at": added.created_at, "by": added.author, "text": added.text}


@router.post("/reviews/bulk", response={200: CountView, 202: BulkView})
def decide_reviews(request: Request, body: BulkDecision) -> Any:
    """Passes over cases that are settled, claimed by someone else, or in a queue without this action."""
    cases = matching(request.auth, body.match) if body.match else visible(request.auth).filter(id__in=body.ids or [])
    if body.ids and cases.count() < len(set(body.ids)):
        raise NotFound("There is no case with one of these ids.")
    case_ids = bulk.decidable(request.auth, cases, body.action)
    if body.dry_run:
        return {"count": len(case_ids)}
    return 202, bulk.describe_batch(
        bulk.decide_many(request.auth, case_ids, body.action, body.reason, expected=body.count)
    )


@router.get("/reviews/bulk/{uuid:review_batch_id}", response=BulkView)
def get_bulk_decision(request: Request, review_batch_id: UUID) -> Any:
    return bulk.describe_batch(bulk.get_batch(request.auth, review_batch_id))


@router.post("/reviews/bulk/{uuid:review_batch_id}/undo", response={202: BulkView})
def undo_bulk_decision(request: Request, review_batch_id: UUID, body: Reasoned) -> Any:
    return 202, bulk.describe_batch(bulk.undo_many(request.auth, review_batch_id, body.reason))


@router.get("/reviews/report", response=ReviewReportView)
def get_review_report(request: Request, period: Query[Period]) -> Any:
    """Time to decide and decisions overturned, with a random sample of writes that were never held."""
    since = timezone.now() - timedelta(days=period.days)
    sample = [memory.id for memory in reports.spot_check(request.auth, since)]
    return {"queues": reports.queue_report(request.auth, since), "spot_check": sample}
