from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel

from governance.access import gate
from governance.api.openapi import gives_a_file
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.erasure import holds
from governance.erasure.access_request import subject_access
from governance.erasure.plans import Subject, preview
from governance.erasure.requests import (
    ErasureView,
    describe_erasure,
    request_erasure,
    visible_erasures,
)
from governance.inputs import Reason
from governance.models.views import viewed
from governance.transfer.download import JSON_LINES, streamed

router = Router(tags=["erasure"])


class NewErasure(Subject):
    reason: Reason


class PreviewView(BaseModel):
    kind: str
    memory_ids: list[UUID]
    message_ids: list[UUID]
    scopes: list[str]
    held_scopes: list[str]
    blocked: bool


class HoldView(BaseModel):
    id: UUID
    scope: str
    reason: str
    placed_by: str
    created_at: datetime
    released_at: datetime | None


@router.post("/erasures", response={202: ErasureView})
def start_erasure(request: Request, body: NewErasure) -> Any:
    """It cannot be undone. 409 under a legal hold."""
    return 202, describe_erasure(request_erasure(request.auth, body, body.reason))


@router.get("/erasures", response=Page[ErasureView])
def list_erasures(request: Request, paging: Query[Paging]) -> Any:
    return paged(visible_erasures(request.auth), paging, lambda page: list(map(describe_erasure, page)))


@router.post("/erasures/preview", response=PreviewView)
def preview_erasure(request: Request, body: Subject) -> Any:
    return preview(request.auth, body)


@router.get("/erasures/{uuid:erasure_id}", response=ErasureView)
def get_erasure(request: Request, erasure_id: UUID) -> Any:
    """With its signed receipt, once it is done."""
    return describe_erasure(gate.one(visible_erasures(request.auth), erasure_id))


@router.post("/subject-access", openapi_extra=gives_a_file(JSON_LINES))
def export_subject(request: Request, body: Subject) -> Any:
    """All that is held on one person, as JSON Lines."""
    return streamed(request.auth, subject_access(request.auth, body), "subject-access.jsonl")


@router.post("/holds", response={201: HoldView})
def place_hold(request: Request, body: holds.NewHold) -> Any:
    """`scope` may also be `KIND:*` or `*`."""
    return 201, viewed(HoldView, holds.place_hold(request.auth, body))


@router.get("/holds", response=Page[HoldView])
def list_holds(request: Request, paging: Query[Paging]) -> Any:
    return paged(holds.visible_holds(request.auth), paging, lambda page: [viewed(HoldView, hold) for hold in page])


@router.delete("/holds/{uuid:hold_id}", response=HoldView)
def release_hold(request: Request, hold_id: UUID) -> Any:
    return viewed(HoldView, holds.release_hold(request.auth, hold_id))
