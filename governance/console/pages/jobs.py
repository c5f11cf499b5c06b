"""Background work."""

from uuid import UUID

import django_filters
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from governance.access import gate
from governance.access.delegation import governs_whole_tenant
from governance.access.principals import Can, Principal, labels
from governance.console.kit.lists import Linked, Shown, Table, choice_filter, list_page
from governance.console.kit.marks import badge, when
from governance.console.kit.text import excerpt, name
from governance.console.routing import POST, page
from governance.lifecycle.jobs import registry, visible_jobs
from governance.models import Job, JobState
from governance.operations import jobs


class JobTable(Table):
    kind = Linked("job-detail", "Job", jobs.label_of)
    state = Shown(badge, "State")
    progress = Shown(str, "Progress")
    error = Shown(excerpt, "Last failure")
    requested_by = Shown(str, "Asked by")
    created_at = Shown(when, "Asked", orderable=True, order_by="id")

    def render_progress(self, record: Job) -> str:
        return render_to_string("jobs/progress.html", {"job": record})

    def render_requested_by(self, value: str) -> str:
        return name(self.context[value])


class JobFilters(django_filters.FilterSet):
    state = choice_filter(JobState.choices, "State")
    kind = choice_filter(lambda: [(work.kind, work.label) for work in registry().values()], "Job")


@page("jobs/", "job-list", Can.ADMINISTER)
def job_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    return list_page(
        request,
        "Jobs",
        JobTable,
        jobs.all_jobs(principal).order_by("-id"),
        filters=JobFilters,
        with_rows=lambda rows: labels(principal.tenant, {row.requested_by for row in rows}),
        empty="Nothing is waiting, and nothing has failed.",
        template="jobs/list.html",
        subtitle="Work that runs in the background.",
        summary=jobs.summary(principal),
        chores=jobs.chores() if governs_whole_tenant(principal) else {},
    )


@page("jobs/<uuid:job_id>/", "job-detail", *Can)
def job_detail(request: HttpRequest, principal: Principal, job_id: UUID) -> HttpResponse:
    job = gate.one(visible_jobs(principal), job_id)
    context = {
        "title": jobs.label_of(job.kind),
        "job": job,
        "asker": labels(principal.tenant, [job.requested_by])[job.requested_by],
        "may_retry": principal.can(Can.ADMINISTER) and job.state in (JobState.FAILED, JobState.QUEUED),
        "is_chore": job.kind in jobs.chores(),
        "outcome": [
            (key.replace("_", " "), len(value) if isinstance(value, list | dict) else value)
            for key, value in job.result.items()
            if job.state == JobState.DONE and value is not None
        ],
    }
    return render(request, "jobs/detail.html", context)


@page("jobs/<uuid:job_id>/retry/", "job-retry", Can.ADMINISTER, methods=POST)
def retry_job(request: HttpRequest, principal: Principal, job_id: UUID) -> HttpResponse:
    return _started(request, jobs.retry(principal, job_id))


@page("jobs/chores/", "chore-run", Can.ADMINISTER, methods=POST)
def run_chore(request: HttpRequest, principal: Principal) -> HttpResponse:
    return _started(request, jobs.run_chore(principal, request.POST.get("kind", "")))


def _started(request: HttpRequest, job: Job) -> HttpResponse:
    messages.success(request, f"Started: {jobs.label_of(job.kind)}.")
    return redirect("job-list") if job.kind in jobs.chores() else redirect("job-detail", job.id)
