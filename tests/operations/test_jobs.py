from datetime import timedelta

from django.utils import timezone

from governance.lifecycle.worker import drain
from governance.models import Job, JobState
from tests.cast import ok


def test_every_chore_can_be_run_when_it_is_not_due(acme):
    acme.agent.write("I like sushi")
    chores = ok(acme.admin.get("/chores"))
    for kind in [*chores, "retention"]:
        ok(acme.admin.post("/chores/run", {"kind": kind}))
    assert len(ok(acme.admin.get("/jobs", state="queued"))["items"]) == len(chores)
    drain()
    assert ok(acme.admin.get("/status")) == {"pending_jobs": 0, "failed_jobs": 0}
    assert acme.agent.recalled("sushi") == ["I like sushi"]
    assert acme.admin.post("/chores/run", {"kind": "erase_tenant"}).status_code == 422


def test_a_waiting_job_can_be_run_now_and_a_finished_one_cannot(acme):
    job = Job.objects.get(id=ok(acme.reviewer.post("/fixture-runs"))["id"])
    Job.objects.update(run_at=timezone.now() + timedelta(hours=1))
    limited = acme.key("admin", read=["user:ana"], write=["user:ana"])
    assert limited.post(f"/jobs/{job.id}/retry").status_code == 403
    acme.console("admin").post(f"/jobs/{job.id}/retry/")
    drain()
    assert Job.objects.get(id=job.id).state == JobState.DONE
    assert acme.admin.post(f"/jobs/{job.id}/retry").status_code == 409
