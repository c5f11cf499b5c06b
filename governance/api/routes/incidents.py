from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel, Field

from governance.api.routing import Page, Paging, Request, Router, paged
from governance.models import Effect, IncidentState, Source, Status
from governance.review import incidents
from governance.review.exposure import Audience
from governance.review.incidents_report import report, summary
from governance.review.suppression import Reasoned

router = Router(tags=["incidents"])


class OutcomeView(BaseModel):
    id: UUID | None = Field(description="Null in a dry run.")
    state: IncidentState | None
    key_revoked: bool
    memory_ids: list[UUID] = Field(description="Those that it suppresses.")
    derived_ids: list[UUID] = Field(description="Not matched themselves, but made from a memory that was.")
    unchanged_ids: list[UUID] = Field(description="Already out of use for another cause.")
    restored_ids: list[UUID] = []
    recall_ids: list[UUID] = Field(description="Every recall that returned any of these.")


class IncidentView(BaseModel):
    id: UUID
    created_at: datetime
    state: IncidentState
    match: dict[str, Any]
    reason: str
    opened_by: str
    key_revoked: bool
    size: int
    undone_at: datetime | None
    undone_by: str | None
    undo_reason: str | None


class IncidentMemoryView(BaseModel):
    memory_id: UUID
    scope: str
    status: Status
    source: Source
    writer: str
    created_at: datetime
    derived: bool
    effect: Effect
    text: str


class IncidentRecallView(BaseModel):
    recall_id: UUID
    at: datetime
    reader: str
    reader_name: str | None
    actor: dict[str, str]
    query: str | None
    memory_ids: list[UUID]


class IncidentReportView(IncidentView):
    reported_at: datetime
    names: dict[str, str]
    memories: list[IncidentMemoryView]
    audience: list[Audience]
    recalls: list[IncidentRecallView]


@router.post("/incidents", response=OutcomeView)
def open_incident(request: Request, body: incidents.NewIncident) -> Any:
    """Suppress every memory that a matching write made or repeated, and what was derived from them."""
    if body.dry_run:
        return incidents.rehearse(request.auth, body)
    return incidents.outcome(incidents.open_incident(request.auth, body))


@router.get("/incidents", response=Page[IncidentView])
def list_incidents(request: Request, paging: Query[Paging]) -> Any:
    return paged(incidents.visible(request.auth), paging, lambda page: [summary(each) for each in page])


@router.get("/incidents/{uuid:incident_id}", response=IncidentReportView)
def get_incident_report(request: Request, incident_id: UUID) -> Any:
    return report(request.auth, incidents.get_incident(request.auth, incident_id))


@router.post("/incidents/{uuid:incident_id}/undo", response=OutcomeView)
def undo_incident(request: Request, incident_id: UUID, body: Reasoned) -> Any:
    """Restores what this incident suppressed, unless another incident holds it too."""
    return incidents.outcome(incidents.undo_incident(request.auth, incident_id, body.reason))
