from typing import Any
from uuid import UUID

from ninja import Query

from governance.access.principals import Can
from governance.api.routes.status import JobView
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.inputs import Input, Name
from governance.lifecycle.jobs import describe_job
from governance.models import JobState
from governance.operations import jobs

router = Router(tags=["status"])


class JobQuery(Paging):
    state: JobState | None = None
    kind: Name | None = None


class Chore(Input):
    kind: Name


@router.get("/jobs", response=Page[JobView])
def list_jobs(request: Request, query: Query[JobQuery]) -> Any:
    rows = jobs.all_jobs(request.auth).filter(**query.model_dump(include={"state", "kind"}, exclude_none=True))
    return paged(rows, query, lambda page: list(map(describe_job, page)))


@router.post("/jobs/{uuid:job_id}/retry", response={202: JobView})
def retry_job(request: Request, job_id: UUID) -> Any:
    """Run a failed or waiting job now."""
    return 202, describe_job(jobs.retry(request.auth, job_id))


@router.get("/chores", response=dict[str, str])
def list_chores(request: Request) -> Any:
    """The kinds of work that start by themselves."""
    request.auth.require(Can.ADMINISTER)
    return jobs.chores()


@router.post("/chores/run", response={202: JobView})
def run_chore(request: Request, body: Chore) -> Any:
    """A chore's job is deleted when it succeeds, so watch /status for its end."""
    return 202, describe_job(jobs.run_chore(request.auth, body.kind))
