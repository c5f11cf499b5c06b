from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel

from governance.api.routing import Page, Paging, Request, Router, paged
from governance.models import CaseStatus, DecisionState, Queue
from governance.review.cases import CaseFilter, describe_cases, matching
from governance.review.decisions import Choice, decide, undo
from governance.review.suppression import Reasoned

router = Router(tags=["reviews"])


class StandingDecision(BaseModel):
    id: UUID
    action: str
    state: DecisionState
    decided_by: str
    confirmed_by: str
    created_at: datetime


class CaseView(BaseModel):
    id: UUID
    queue: Queue
    status: CaseStatus
    memory_ids: list[UUID]
    findings: list[dict[str, Any]]
    created_at: datetime
    due_at: datetime
    flood: UUID | None
    assigned_to: str | None
    claimed_by: str | None
    decision: StandingDecision | None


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
