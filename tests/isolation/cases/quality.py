import os

from django.core.files.uploadedfile import SimpleUploadedFile

from governance.inference.vectors import MODELS_VARIABLE
from governance.lifecycle.worker import finish
from governance.models import ChangeState, Job, ModelChange
from tests.cast import ok
from tests.isolation.world import ADMINS, REVIEWERS, ROLES, Scoped


def seed(cast, marker, ids):
    new = {"query": f"sushi {marker}", "scopes": ["user:ana"], "expect": [ids["memory_id"], f"nothing {marker}"]}
    fixture = ok(cast.admin.post("/fixtures", new))
    run = finish(Job.objects.get(id=ok(cast.admin.post("/fixture-runs"))["id"]))
    ModelChange.objects.create(tenant=cast.tenant, model=marker, state=ChangeState.BLOCKED, failing=[fixture["id"]])
    return {"fixture_id": fixture["id"], "run_id": run.id}


def fixture(ids):
    return {"query": "What does Ana like?", "scopes": ["user:ana"], "expect": [ids["memory_id"]], "k": 5}


def file(ids):
    return {"file": SimpleUploadedFile("f.csv", f"query,scope,expect\nFood?,user:ana,{ids['memory_id']}".encode())}


def another_model(ids):
    os.environ[MODELS_VARIABLE] = "endpoint:unused"
    return {"model": "endpoint:unused"}


def retention(ids):
    return {"kind": "retention"}


CASES = {
    "GET api:list_fixtures": Scoped(REVIEWERS),
    "POST api:create_fixture": Scoped(REVIEWERS, body=fixture),
    "POST api:upload_fixture_file": Scoped(REVIEWERS, body=lambda ids: [fixture(ids)]),
    "GET api:get_fixture": Scoped(REVIEWERS),
    "DELETE api:delete_fixture": Scoped(REVIEWERS),
    "GET api:list_fixture_runs": Scoped(REVIEWERS),
    "POST api:start_fixture_run": Scoped(REVIEWERS),
    "GET api:get_fixture_run": Scoped(REVIEWERS),
    "GET api:get_quality": Scoped(REVIEWERS),
    "GET api:get_embedding_model": Scoped(ADMINS),
    "POST api:change_embedding_model": Scoped(ADMINS, body=another_model),
    "POST api:cancel_model_change": Scoped(ADMINS),
    "GET api:list_jobs": Scoped(ADMINS),
    "POST api:retry_job": Scoped(ADMINS),
    "GET api:list_chores": Scoped(ADMINS),
    "POST api:run_chore": Scoped(ADMINS, body=retention),
    "GET quality": Scoped(REVIEWERS),
    "GET never-used": Scoped(REVIEWERS),
    "GET fixture-list": Scoped(REVIEWERS),
    "GET fixture-create": Scoped(REVIEWERS, query=lambda ids: {"expect": ids["memory_id"]}),
    "POST fixture-create": Scoped(REVIEWERS, body=fixture),
    "GET fixture-upload": Scoped(REVIEWERS),
    "POST fixture-upload": Scoped(REVIEWERS, body=file),
    "GET fixture-detail": Scoped(REVIEWERS),
    "POST fixture-delete": Scoped(REVIEWERS),
    "POST fixture-run": Scoped(REVIEWERS),
    "GET fixture-run-detail": Scoped(REVIEWERS),
    "GET embedding-model": Scoped(ADMINS),
    "POST embedding-model": Scoped(ADMINS, body=another_model),
    "POST embedding-model-cancel": Scoped(ADMINS),
    "GET job-list": Scoped(ADMINS),
    "GET job-detail": Scoped(ROLES),
    "POST job-retry": Scoped(ADMINS),
    "POST chore-run": Scoped(ADMINS, body=retention),
}
