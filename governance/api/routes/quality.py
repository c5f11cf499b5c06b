from datetime import date, datetime
from io import BytesIO
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, Field

from governance.api.openapi import TAKES_A_FILE
from governance.api.routes.status import JobView
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.evaluation import fixtures, model_change, runs
from governance.evaluation.fixtures import NewFixture
from governance.evaluation.quality import quality
from governance.evaluation.uploads import upload_fixtures
from governance.files.source import SourceFile
from governance.inputs import Input, Name
from governance.lifecycle.jobs import describe_job
from governance.lifecycle.turns import long_turn
from governance.models import ChangeState, Fixture, FixtureOutcome, Outcome

router = Router(tags=["quality"])


class FixtureView(BaseModel):
    id: UUID
    query: str
    scopes: list[str]
    expect: list[str]
    forbid: list[str]
    k: int
    outcome: FixtureOutcome
    checked_at: datetime | None
    passed_at: datetime | None


class TriedFixtureView(FixtureView):
    causes: list[str]


class UploadView(BaseModel):
    added: int
    already_there: int
    ignored_columns: list[str]


class RunView(BaseModel):
    id: UUID
    created_at: datetime
    finished_at: datetime | None
    model: str
    policy_version: int
    passed: int
    failed: int
    outdated: int


class FailingFixtureView(BaseModel):
    fixture_id: UUID
    query: str
    causes: list[str]


class FixtureResultView(FailingFixtureView):
    outcome: FixtureOutcome


class RunReportView(RunView):
    problems: list[FixtureResultView]


class AlertView(BaseModel, extra="allow"):
    kind: str
    count: int


class DayView(BaseModel):
    day: date
    recalls: int
    empty: int
    feedback: int
    unhelpful: int


class QualityView(BaseModel):
    since: date
    alerts: list[AlertView]
    fixtures: dict[FixtureOutcome, int]
    runs: list[RunView]
    recalls: int
    empty_recalls: int
    feedback: dict[Outcome, int]
    never_used: int
    days: list[DayView]


class ModelChoice(Input):
    model: Name
    force: bool = Field(False, description="Switch even if fixtures would start failing.")


class ModelChangeView(BaseModel):
    model: str
    state: ChangeState
    failing: list[UUID]
    created_at: datetime
    ended_at: datetime | None
    job: JobView | None


class ModelView(BaseModel):
    model: str
    allowed: list[str]
    change: ModelChangeView | None


def _shown(request: Request, rows: list[Fixture]) -> list[dict[str, Any]]:
    fixtures.record_fixture_view(request.auth, [row.id for row in rows])
    return list(map(fixtures.describe_fixture, rows))


@router.get("/fixtures", response=Page[FixtureView])
def list_fixtures(request: Request, paging: Query[Paging]) -> Any:
    rows = fixtures.with_parts(fixtures.visible_fixtures(request.auth))
    return paged(rows, paging, lambda page: _shown(request, page))


@router.post("/fixtures", response={201: TriedFixtureView})
def create_fixture(request: Request, body: NewFixture) -> Any:
    """It is tried at once. Sending the same again adds nothing."""
    checked = runs.add_fixture(request.auth, body)
    return 201, fixtures.describe_fixture(checked.fixture) | {"causes": checked.causes}


@router.post("/fixtures/upload", response=UploadView, openapi_extra=TAKES_A_FILE)
def upload_fixture_file(request: Request) -> Any:
    """The body is a CSV, Excel, JSON or JSON Lines file. If any row is bad, none is added."""
    file = SourceFile("upload", BytesIO(request.body))
    with long_turn(request.auth):
        return upload_fixtures(request.auth, file)


@router.get("/fixtures/{uuid:fixture_id}", response=FixtureView)
def get_fixture(request: Request, fixture_id: UUID) -> Any:
    return _shown(request, [fixtures.get_fixture(request.auth, fixture_id)])[0]


@router.delete("/fixtures/{uuid:fixture_id}", response={204: None})
def delete_fixture(request: Request, fixture_id: UUID) -> Any:
    fixtures.delete_fixture(request.auth, fixture_id)
    return HttpResponse(status=204)


@router.get("/fixture-runs", response=Page[RunView])
def list_fixture_runs(request: Request, paging: Query[Paging]) -> Any:
    return paged(runs.visible_runs(request.auth), paging, lambda page: runs.describe_runs(request.auth, page))


@router.post("/fixture-runs", response={202: JobView})
def start_fixture_run(request: Request) -> Any:
    """The run has the id of its job."""
    return 202, describe_job(runs.start_run(request.auth))


@router.get("/fixture-runs/{uuid:run_id}", response=RunReportView)
def get_fixture_run(request: Request, run_id: UUID) -> Any:
    return runs.run_report(request.auth, run_id)


@router.get("/quality", response=QualityView)
def get_quality(request: Request) -> Any:
    """The figures and alerts of the quality page."""
    return quality(request.auth)


@router.get("/embedding-model", response=ModelView)
def get_embedding_model(request: Request) -> Any:
    return model_change.describe_model(request.auth)


@router.post("/embedding-model/change", response={202: JobView})
def change_embedding_model(request: Request, body: ModelChoice) -> Any:
    """Embeds every memory in the background, runs the fixtures, and then switches."""
    return 202, describe_job(model_change.start_change(request.auth, body.model, force=body.force))


@router.post("/embedding-model/cancel", response=ModelView)
def cancel_model_change(request: Request) -> Any:
    model_change.cancel_change(request.auth)
    return model_change.describe_model(request.auth)
