from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import FileResponse
from ninja import Query
from pydantic import BaseModel, Field

from governance import limits
from governance.access.principals import Can
from governance.api.openapi import ANY_FILE, gives_a_file
from governance.api.routes.status import JobView
from governance.api.routing import Request, Router
from governance.audit.keys import public_key_pem
from governance.audit.ocsf import to_ocsf
from governance.compliance import chain, exports
from governance.inputs import Input
from governance.lifecycle.jobs import describe_job

router = Router(tags=["audit"])


class FeedQuery(Input):
    after_seq: int = Field(0, ge=0, lt=2**63)
    cursor: int = Field(0, ge=0, lt=2**63)
    limit: int = Field(100, ge=1, le=limits.PAGE)
    format: Literal["json", "ocsf"] = "json"


class EventView(BaseModel):
    type: Literal["event"]
    seq: int
    id: UUID
    tenant: UUID
    at: datetime
    action: str
    actor: str
    target: str
    reason: str
    request_id: str
    data: dict[str, Any]
    hash: str


class OcsfEvent(BaseModel, extra="allow"):
    """As OCSF 1.8 describes it."""

    class_uid: int
    type_uid: int
    time: int


class FeedPage(BaseModel):
    items: list[EventView | OcsfEvent]
    next: str | None


class PublicKeyView(BaseModel):
    pem: str


class CheckpointView(BaseModel):
    type: Literal["checkpoint"]
    tenant: UUID
    at: datetime
    seq: int
    hash: str
    key: str
    signature: str


@router.get("/audit", response=FeedPage)
def audit_feed(request: Request, query: Query[FeedQuery]) -> Any:
    """Sealed events, oldest first. To follow the log, ask again with the last `seq` seen."""
    events, more = chain.feed(request.auth, max(query.after_seq, query.cursor), query.limit)
    items = [to_ocsf(event) for event in events] if query.format == "ocsf" else events
    return {"items": items, "next": str(events[-1]["seq"]) if more else None}


@router.get("/audit/public-key", response=PublicKeyView)
def get_public_key(request: Request) -> Any:
    request.auth.require(Can.AUDIT)
    return {"pem": public_key_pem()}


@router.get("/audit/checkpoint", response=CheckpointView)
def get_checkpoint(request: Request) -> Any:
    """The signed head of the chain, to keep and check later exports against."""
    return chain.latest_checkpoint(request.auth)


@router.post("/audit/exports", response={202: JobView})
def start_audit_export(request: Request, body: exports.ExportRequest) -> Any:
    return 202, describe_job(exports.request_export(request.auth, body))


@router.get("/audit/exports/{uuid:export_id}", openapi_extra=gives_a_file(ANY_FILE))
def download_audit_export(request: Request, export_id: UUID) -> Any:
    """The file, once the job of the same id is done."""
    file = exports.download(request.auth, export_id).open("rb")
    return FileResponse(file, as_attachment=True, content_type=ANY_FILE, headers={"Cache-Control": "no-store"})


@router.post("/audit/verify", response={202: JobView})
def start_audit_check(request: Request) -> Any:
    """The finished job's `problem` is null, or names the first bad event."""
    return 202, describe_job(exports.request_check(request.auth))
