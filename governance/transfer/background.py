import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.access.principals import Can, for_ref, system
from governance.errors import Conflict
from governance.lifecycle import jobs
from governance.lifecycle.jobs import AGAIN, Again, Work
from governance.models import Import, ImportState, Job
from governance.transfer.feeds import file_feed
from governance.transfer.importing import advance, end
from governance.transfer.retention import abandoned
from governance.transfer.staging import JOB
from governance.transfer.steps import RESUMABLE, Run
from governance.transfer.uploads import open_upload

SLICE_SECONDS = 5.0
# Each slice first reads up to its place. Slices grow with that time, so it stays a small share of the whole.
WORK_PER_SEEK = 20


def run_import(job: Job) -> dict[str, Any] | Again:
    row = Import.objects.get(tenant=job.tenant, id=job.arguments["import_id"])
    try:
        if row.state in RESUMABLE and not _finish_within_slice(job, row):
            return AGAIN
    except Conflict:
        row.refresh_from_db()
        if row.state != ImportState.CANCELLED:
            raise
    return {"import_id": str(row.id), "stored": row.stored, "held": row.held, "duplicates": row.duplicates}


def _finish_within_slice(job: Job, row: Import) -> bool:
    principal = for_ref(job.tenant, job.requested_by)
    principal.require(Can.ADMINISTER)
    started = time.monotonic()
    with open_upload(row) as file:
        steps = advance(Run(principal, row), file_feed(file, row.format))
        next(steps, None)
        deadline = time.monotonic() + max(SLICE_SECONDS, (time.monotonic() - started) * WORK_PER_SEEK)
        is_finished = all(time.monotonic() < deadline for _ in steps)
    jobs.report(job, progress=row.position, total=row.total)
    return is_finished


def tenants_with_abandoned_imports(now: datetime) -> Iterable[UUID]:
    return abandoned(now).values_list("tenant_id", flat=True)


def cancel_abandoned(job: Job) -> None:
    for row in abandoned(timezone.now()).filter(tenant=job.tenant):
        end(system(job.tenant), row, ImportState.CANCELLED)


WORK = [
    Work(JOB, "Import a file", run_import, calls_out=True),
    Work("import_cleanup", "Delete abandoned uploads", cancel_abandoned, tenants_with_abandoned_imports, every=600),
]
