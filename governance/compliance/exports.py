"""Audit exports and checks of the chain, at once or as jobs."""

from functools import partial
from pathlib import Path
from typing import Any, Literal, Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field, model_validator

from governance.access import gate
from governance.access.principals import Can, Principal, for_ref, labels
from governance.audit.checker import Tampered
from governance.audit.export import Export
from governance.audit.record import record
from governance.audit.verify_live import Progress, no_progress, verify_tenant
from governance.compliance.pack import write_pack
from governance.errors import Conflict, NotFound
from governance.inputs import Input, Moment
from governance.lifecycle import jobs
from governance.models import AuditEvent, Job, JobState
from memory_admin.home import folder

EXPORT, VERIFY = "audit_export", "audit_verify"
_EXTENSIONS = {"jsonl": "jsonl", "csv": "csv", "ocsf": "ocsf.jsonl", "pack": "zip"}


class ExportRequest(Input):
    format: Literal["jsonl", "csv", "ocsf", "pack"] = "jsonl"
    since: Moment | None = None
    until: Moment | None = Field(None, description="Events before this moment.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.until <= self.since:
            raise ValueError("the period must end after it starts")
        return self


def export_to(principal: Principal, request: ExportRequest, path: Path, progress: Progress = no_progress) -> Export:
    principal.require(Can.AUDIT)
    record(principal, "audit.exported", principal.tenant_id, reason=request.format)
    export = Export(principal.tenant_id, request.since, request.until, progress)
    if request.format == "pack":
        write_pack(export, path, _actors(principal))
    else:
        with path.open("wb") as file:
            export.write(request.format, file, _actors(principal) if request.format == "csv" else None)
    return export


def _actors(principal: Principal) -> dict[str, str]:
    """Events name people and keys by id. These are their names, also of those who have left."""
    refs = gate.tenant_rows(principal, AuditEvent, Can.AUDIT).values_list("actor", flat=True).distinct()
    return labels(principal.tenant, refs)


def audit_jobs(principal: Principal, kind: str) -> QuerySet[Job]:
    return gate.tenant_rows(principal, Job, Can.AUDIT).filter(kind=kind).order_by("-id")


@transaction.atomic
def request_export(principal: Principal, request: ExportRequest) -> Job:
    principal.require(Can.AUDIT)
    job = jobs.enqueue(principal, EXPORT, **request.model_dump(mode="json"))
    record(principal, "audit_export.requested", job.id, reason=request.format)
    return job


def request_check(principal: Principal) -> Job:
    principal.require(Can.AUDIT)
    return jobs.enqueue(principal, VERIFY)


def export_path(job: Job) -> Path:
    tenant_folder = folder("exports") / str(job.tenant_id)
    tenant_folder.mkdir(mode=0o700, exist_ok=True)
    return tenant_folder / f"audit-{job.id}.{_EXTENSIONS[job.arguments['format']]}"


def download(principal: Principal, job_id: UUID) -> Path:
    job = gate.one(audit_jobs(principal, EXPORT), job_id)
    if job.state != JobState.DONE:
        raise Conflict(f"This export is {job.state}, not done.")
    if not (path := export_path(job)).exists():
        raise NotFound("This export's file has been removed by retention or an erasure. Make a new one.")
    record(principal, "audit_export.downloaded", job.id)
    return path


def _report(job: Job, done: int, total: int) -> None:
    jobs.report(job, progress=done, total=total)


def run_export(job: Job) -> dict[str, Any]:
    principal = for_ref(job.tenant, job.requested_by)
    export = export_to(principal, ExportRequest(**job.arguments), export_path(job), partial(_report, job))
    _report(job, export.count, export.count)
    return {"events": export.count, "problem": export.problem}


def run_check(job: Job) -> dict[str, Any]:
    result: dict[str, Any]
    try:
        result = {"events": verify_tenant(job.tenant_id, progress=partial(_report, job)).last, "problem": None}
    except Tampered as error:
        result = {"events": None, "problem": str(error)}
    outcome = "broken" if result["problem"] else "intact"
    record(for_ref(job.tenant, job.requested_by), "audit.verified", job.tenant_id, reason=outcome)
    return result
