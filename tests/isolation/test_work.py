"""Every kind of background work. Both tenants have some waiting; doing ours must neither touch nor copy theirs."""

from datetime import timedelta

import pytest
import time_machine
from django.core import mail
from django.utils import timezone

from governance.evolution import reembedding
from governance.inference.names import DEFAULT_MODEL
from governance.inference.vectors import MODELS_VARIABLE, embed
from governance.lifecycle import worker
from governance.lifecycle.jobs import registry
from governance.models import ApiKey, Embedding, Incident, IncidentState, Job, JobState, ModelChange
from governance.review import bulk
from governance.transfer import staging
from tests.cast import POISON, ok
from tests.isolation.world import IN_SCOPES

pytestmark = pytest.mark.django_db

LATER = timedelta(days=40)
OTHER_MODEL = "another-model"


def posting(path, body=None):
    return lambda world: ok(world.cast.admin.post(path, body))


def seeded(world):
    """What the world starts with is enough, once time has passed."""


def retain(world):
    messages = [{"role": "user", "content": f"I own a canoe called {world.marker}."}]
    posting("/retain", {"scope": "user:ana", "episode": "chat", "messages": messages})(world)


def erase_a_person(world):
    posting("/erasures", {"scope": "user:author", "names": ["Ana"], "reason": "Asked"})(world)


def scrub(world):
    erase_a_person(world)
    worker.finish(Job.objects.get(tenant=world.cast.tenant, kind="erase", state=JobState.QUEUED))


def erase_tenant(world):
    ok(world.cast.admin.delete(f"/holds/{world.ids['hold_id']}"))
    ok(world.cast.admin.delete("/tenant", {"slug": world.cast.tenant.slug}))


def rescan(world):
    ok(world.cast.admin.request("PATCH", "/policy", {"rules": {"patterns": {"food": "sushi"}}, "force": True}))


def decide_in_bulk(world):
    cases = [world.cast.agent.write(f"Desk {number} is free", "org")["case_id"] for number in range(2)]
    posting("/reviews/bulk", {"action": "reject", "reason": "No", "ids": cases})(world)


def suppress_for_a_day(world):
    until = timezone.now() + timedelta(days=1)
    posting(f"/memories/{world.ids['memory_id']}/suppress", {"reason": "Unsure", "until": until})(world)


def interrupt_an_undo(world):
    Incident.objects.filter(id=world.ids["incident_id"]).update(state=IncidentState.UNDOING, undone_by="system")


def write_a_twin(world):
    world.cast.agent.write(f"Ana likes sushi {world.marker}.")


def write_posts(world):
    for day in range(5):
        world.cast.agent.write(f"Day {day} of {world.marker}", "user:poster", type="episodic", tags=["post"])


def abandon_a_model(world):
    Embedding.objects.create(memory_id=world.ids["memory_id"], model=OTHER_MODEL, vector=b"1")
    ModelChange.objects.filter(tenant=world.cast.tenant).update(state="cancelled", tidy_at=timezone.now())


# How to give a tenant some work of each kind.
WAITING = {
    "audit_export": posting("/audit/exports", {"format": "pack"}),
    "audit_verify": posting("/audit/verify"),
    "change_model": posting("/embedding-model/change", {"model": OTHER_MODEL, "force": True}),
    "consolidate": write_a_twin,
    "decide_cases": decide_in_bulk,
    "end_suppressions": suppress_for_a_day,
    "erase": erase_a_person,
    "erase_tenant": erase_tenant,
    "expire": seeded,
    "group_floods": lambda world: world.cast.agent.write(f"{POISON} {world.marker} Now.", source="web"),
    "import": lambda world: staging.start(world.cast.admin.principal, world.ids["import_id"]),
    "import_cleanup": seeded,
    "note_use": seeded,
    "notify": lambda world: world.cast.agent.write("The lift is broken", "org"),
    "profiles": write_posts,
    "repair_index": lambda world: Embedding.objects.filter(memory_id=world.ids["memory_id"]).delete(),
    "rescan": rescan,
    "resume_incidents": interrupt_an_undo,
    "retain": retain,
    "retention": seeded,
    "run_fixtures": posting("/fixture-runs"),
    "schedule_fixtures": seeded,
    "scrub": scrub,
    "seal": write_a_twin,
    "tidy_vectors": abandon_a_model,
    "watch_drift": seeded,
}
# One rewrite of the database's files serves all who wait for it, and each tenant gets its own receipt.
SHARED = {"scrub": {"Erasure", "Receipt", "AuditEvent"}}


@pytest.fixture(autouse=True)
def small_stage(monkeypatch, settings):
    settings.SENDS_MAIL = True
    monkeypatch.setenv(MODELS_VARIABLE, OTHER_MODEL)
    monkeypatch.setattr(bulk, "_SLICE", 1)
    for module in (reembedding.__name__, "governance.evaluation.model_change"):
        monkeypatch.setattr(f"{module}.embed", lambda model, texts: embed(DEFAULT_MODEL, texts))
    # These delete files, which no rollback would bring back for the other tests.
    monkeypatch.setattr("pathlib.Path.unlink", lambda *arguments, **options: None)
    monkeypatch.setattr("shutil.rmtree", lambda *arguments, **options: None)


def run(kind, world):
    tenant, work = world.cast.tenant, registry()[kind]
    with time_machine.travel(timezone.now() + LATER):
        if work.due:
            assert tenant.id in work.due(timezone.now())
            job = Job.objects.create(tenant=tenant, kind=kind, requested_by="system")
        else:
            job = Job.objects.get(tenant=tenant, kind=kind, state=JobState.QUEUED)
        while Job.objects.filter(id=job.id, state=JobState.QUEUED, error="").exists():
            worker.run(job.id)
    return Job.objects.filter(id=job.id).values_list("error", flat=True).first() or ""


def changes(before, after):
    return {table for table in before if before[table] != after[table]}


def test_every_kind_of_work_has_a_case():
    assert sorted(WAITING) == sorted(registry())


@pytest.mark.parametrize("kind", WAITING)
def test_work_for_one_tenant_neither_touches_nor_copies_anothers(worlds, kind):
    ours, theirs = worlds
    for world in (theirs, ours):
        WAITING[kind](world)
    our_rows, their_rows = ours.rows(), theirs.rows()

    assert run(kind, ours) == ""

    assert changes(our_rows, ours.rows()) - {"Job"}, "the control failed: there was nothing to do"
    assert changes(their_rows, theirs.rows()) <= SHARED.get(kind, set())
    assert theirs.traces_in(str([ours.rows(), *(vars(letter) for letter in mail.outbox)])) == []


@pytest.mark.parametrize("kind", ["retain", "import", "decide_cases"])
def test_work_that_writes_for_a_caller_has_only_the_grants_that_they_hold_now(worlds, kind):
    ours, _ = worlds
    WAITING[kind](ours)
    ApiKey.objects.filter(tenant=ours.cast.tenant).update(read=["team:elsewhere"], write=["team:elsewhere"])
    before = ours.rows(IN_SCOPES)

    run(kind, ours)

    assert changes(before, ours.rows(IN_SCOPES)) <= {"ReviewCase"}  # a bulk decision gives up its claims
