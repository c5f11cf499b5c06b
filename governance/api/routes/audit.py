from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import FileResponse
from ninja import Query
from pydantic import BaseModel, Field

from governance import limits
from governance.access.principals import Can
from governance.api.routes.status import JobView
from governance.api.routing import Page, Request, Router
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


@router.get("/audit", response=Page[EventView | dict[str, Any]])
def audit_feed(request: Request, query: Query[FeedQuery]) -> Any:
    """Sealed events, oldest first. To follow the log, ask again with the last `seq` seen."""
    events, more = chain.feed(request.auth, max(query.after_seq, query.cursor), query.limit)
    items = [to_ocsf(event) for event in events] if query.format == "ocsf" else events
    return {"items": items, "next": str(events[-1]["seq"]) if more else None}


@router.get("/audit/public-key", response=dict[str, str])
def get_public_key(request: Request) -> Any:
    request.auth.require(Can.AUDIT)
    return {"pem": public_key_pem()}


@router.get("/audit/checkpoint", response=dict[str, Any])
def get_checkpoint(request: Request) -> Any:
    """The signed head of the chain, to keep and check later exports against."""
    return chain.latest_checkpoint(request.auth)


@router.post("/audit/exports", response={202: JobView})
def start_audit_export(request: Request, body: exports.ExportRequest) -> Any:
    return 202, describe_job(exports.request_export(request.auth, body))


@router.get("/audit/exports/{uuid:export_id}")
def download_audit_export(request: Request, export_id: UUID) -> Any:
    """The file, once the job of the same id is done."""
    return FileResponse(exports.download(request.auth, export_id).open("rb"), as_attachment=True)


@router.post("/audit/verify", response={202: JobView})
def start_audit_check(request: Request) -> Any:
    """The finished job's `problem` is null, or names the first bad event."""
    return 202, describe_job(exports.request_check(request.auth))
