from typing import Any

from governance.api.openapi import IDEMPOTENT
from governance.api.routes.status import JobView
from governance.api.routing import Request, Router, idempotency_key
from governance.formation.retain import RetainRequest, retain
from governance.lifecycle.jobs import describe_job
from governance.lifecycle.worker import finish

router = Router(tags=["memories"])

LONGEST_WAIT_SECONDS = 120


@router.post("/retain", response={202: JobView, 200: JobView}, openapi_extra=IDEMPOTENT)
def retain_transcript(request: Request, body: RetainRequest) -> Any:
    """202 and a job to follow. With `wait`, 200 and the finished job, unless it takes over two minutes."""
    job = retain(request.auth, body, idempotency_key=idempotency_key(request))
    if body.wait:
        job = finish(job, LONGEST_WAIT_SECONDS)
    return 200 if body.wait and job.finished_at else 202, describe_job(job)
