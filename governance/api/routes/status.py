from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel

from governance.access import gate
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.lifecycle.jobs import describe_job, visible_jobs
from governance.lifecycle.worker import backlog
from governance.models import JobState, Role
from governance.models.views import viewed

router = Router(tags=["status"])


class StatusView(BaseModel):
    pending_jobs: int
    failed_jobs: int


class JobView(BaseModel, extra="allow"):
    """With the fields of its result."""

    id: UUID
    job_id: UUID
    kind: str
    state: JobState
    progress: int
    total: int | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class CallerView(BaseModel):
    tenant: str
    role: Role
    read: list[str]
    write: list[str]


class ScopeView(BaseModel):
    id: UUID
    name: str


@router.get("/status", response=StatusView)
def get_status(request: Request) -> Any:
    return backlog(request.auth.tenant_id)


@router.get("/jobs/{uuid:job_id}", response=JobView)
def get_job(request: Request, job_id: UUID) -> Any:
    return describe_job(gate.one(visible_jobs(request.auth), job_id))


@router.get("/me", response=CallerView)
def get_caller(request: Request) -> Any:
    caller = request.auth
    return {
        "tenant": caller.tenant.slug,
        "role": caller.role,
        "read": caller.read.patterns,
        "write": caller.write.patterns,
    }


@router.get("/scopes", response=Page[ScopeView])
def list_scopes(request: Request, paging: Query[Paging]) -> Any:
    """Those in which this key can see a memory."""
    scopes = gate.scopes_in_use(request.auth)
    return paged(scopes, paging, lambda page: [viewed(ScopeView, scope) for scope in page])
