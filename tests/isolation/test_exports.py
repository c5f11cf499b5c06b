"""Every file that can be taken away, in each of its formats. test_routes.py tries their routes with foreign ids."""

from functools import partial
from typing import get_args

import pytest
from django.urls import reverse

from governance.compliance.exports import ExportRequest
from governance.lifecycle.worker import finish
from governance.models import Job
from tests.cast import ok
from tests.isolation.world import ADMINS, AUDITORS, REVIEWERS, ROLES, USERS, readable, rolled_back

pytestmark = pytest.mark.django_db

AUDIT_FORMATS = get_args(ExportRequest.model_fields["format"].annotation)


def audit_log(form, world, who):
    job = ok(world.callers["admin"].post("/audit/exports", {"format": form}))
    finish(Job.objects.get(id=job["id"]))
    return world.callers[who].get(f"/audit/exports/{job['id']}")


def incident_report(query, world, who):
    incident = ok(world.callers["admin"].post("/incidents", {"match": {"source": "assistant"}, "reason": "Leaked"}))
    return world.consoles[who].get(reverse("incident-report", args=[incident["id"]]), query)


# Each with the roles that may have it, and whether it holds what was said.
EXPORTS = {
    "memories": (lambda world, who: world.callers[who].get("/export"), ADMINS, True),
    "a scope's memories": (lambda world, who: world.callers[who].get("/export", scope="user:ana"), ADMINS, True),
    "memories, from the console": (lambda world, who: world.consoles[who].post(reverse("export")), ADMINS, True),
    "subject access": (
        lambda world, who: world.callers[who].post("/subject-access", {"scope": "user:ana", "names": ["Ana"]}),
        ADMINS,
        True,
    ),
    "a scope's subject access": (
        lambda world, who: world.callers[who].post("/subject-access", {"scope": "user:ana"}),
        ADMINS,
        True,
    ),
    **{f"audit log as {form}": (partial(audit_log, form), AUDITORS, False) for form in AUDIT_FORMATS},
    **{
        f"incident report {query}": (partial(incident_report, query), REVIEWERS, True)
        for query in ({}, {"sheet": "memories"}, {"sheet": "recalls"})
    },
}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_file_holds_only_what_its_taker_may_see(worlds, export):
    (ours, theirs), (take, roles, holds_text) = worlds, EXPORTS[export]

    for who in (*ROLES, *(f"{role} elsewhere" for role in USERS)):
        with rolled_back():
            response = take(ours, who)
            file = readable(response)
        assert theirs.traces_in(file) == []
        assert any(text in file for text in ours.scoped_texts) == (holds_text and who in roles), who
        if who in ROLES:
            assert response.status_code == (200 if who in roles else 403), who
        if who in roles:
            assert ours.ids["memory_id"] in file
