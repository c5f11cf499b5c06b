from datetime import timedelta

import pytest
from django.utils import timezone

from governance.lifecycle import states
from governance.lifecycle.worker import drain
from governance.models import Memory, Recall, ReviewCase
from tests.cast import ok
from tests.field.helpers import retain
from tests.llm_stand_in import says, stand_in


def cases(cast, queue):
    return ok(cast.reviewer.get("/reviews", queue=queue, status="open"))["items"]


def decide(cast, case, action):
    return ok(cast.reviewer.post(f"/reviews/{case['id']}/decision", {"action": action, "reason": "checked"}))


def test_a_conflict_opens_a_case_and_both_stay_until_it_is_decided(acme):
    old, new = acme.agent.write("Ana lives in Lisbon."), acme.agent.write("Ana moved to Berlin and lives there now.")
    assert ok(acme.agent.get("/status"))["pending_jobs"] > 0
    drain()

    (case,) = cases(acme, "conflict")
    assert set(case["memory_ids"]) == {old["id"], new["id"]}
    assert acme.agent.recalled("Does Ana live in Lisbon?") == [new["text"], old["text"]]
    decide(acme, case, "keep_newer")
    assert acme.agent.recalled("Where does Ana live?") == [new["text"]]
    drain()
    assert ok(acme.agent.get("/status")) == {"pending_jobs": 0, "failed_jobs": 0}


def test_a_restored_memory_is_compared_with_what_was_written_meanwhile(acme):
    old = acme.agent.write("The standup starts at nine.")
    drain()
    ok(acme.reviewer.post(f"/memories/{old['id']}/suppress", {"reason": "stale"}))
    acme.agent.write("The standup starts at ten.")
    drain()
    ok(acme.reviewer.post(f"/memories/{old['id']}/restore", {"reason": "a slip"}))
    drain()

    assert len(cases(acme, "conflict")) == 1


def test_the_other_side_of_a_conflict_is_named_but_not_returned_against_a_filter(acme):
    old, new = acme.agent.write("Ana lives in Lisbon.", tags=["crm"]), acme.agent.write("Ana lives in Berlin.")
    drain()

    (hit,) = acme.agent.recall("Where does Ana live?", tags=["crm"])["items"]
    assert (hit["id"], hit["conflicts_with"]) == (old["id"], [new["id"]])


def test_the_local_models_stand_in_for_a_language_model_that_declines(acme, monkeypatch):
    with stand_in(says("", "content_filter")) as llm:
        monkeypatch.setenv("MEMORY_ADMIN_LLM_URL", llm.url)
        monkeypatch.setenv("MEMORY_ADMIN_LLM_MODEL", "stand-in")
        acme.agent.write("The standup starts at nine.")
        acme.agent.write("The standup starts at ten.")
        job = retain(acme.agent, ("user", "I am allergic to peanuts."))
        drain()

    assert len(llm.requests) >= 2
    assert len(job["stored"]) == len(cases(acme, "conflict")) == 1


def test_keep_both_is_not_asked_again(acme):
    acme.agent.write("The standup starts at nine.")
    acme.agent.write("The standup starts at ten.")
    drain()
    decide(acme, *cases(acme, "conflict"), "keep_both")
    Memory.objects.update(consolidated=False)
    drain()

    assert cases(acme, "conflict") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": "Ana lives in Lisbon."}, {"text": "Bo lives in Berlin."}),
        ({"text": "Ana lives in Lisbon."}, {"text": "Ana lives in Berlin.", "scope": "user:bo"}),
        ({"text": "Ana has a dog."}, {"text": "Ana has a beagle dog called Pip."}),
        ({"text": "I live in Lisbon.", "speaker": "Ana"}, {"text": "I live in Berlin.", "speaker": "Bo"}),
        ({"text": "The build failed.", "type": "episodic"}, {"text": "The build passed.", "type": "episodic"}),
        (
            {"text": "The price is 10 euros.", "valid_to": "2999-01-01T00:00:00Z"},
            {"text": "The price is 12 euros.", "valid_from": "2999-01-01T00:00:00Z"},
        ),
    ],
)
def test_what_can_stand_together_is_left_alone(acme, first, second):
    acme.agent.write(**first)
    acme.agent.write(**second)
    drain()

    assert not ReviewCase.objects.exists()
    assert list(Memory.objects.values_list("status", flat=True)) == ["active"] * 2


def test_the_same_wording_is_merged_unattended_and_an_undone_merge_stays_undone(acme):
    acme.agent.write("I don't eat pork.", tags=["diet"], source="user")
    acme.agent.write("I do not eat pork", tags=["food"])
    drain()

    merged = Memory.objects.get(status="active")
    assert (merged.text, merged.source, sorted(merged.tags)) == ("I don't eat pork.", "user", ["diet", "food"])
    assert merged.evidence.count() >= 2

    states.undo(acme.operator, merged.id, states.Why("undo"))
    drain()
    assert sorted(acme.agent.recalled("pork")) == ["I do not eat pork", "I don't eat pork."]


@pytest.mark.parametrize(
    "second",
    [
        {"text": "Pork is something that I never eat."},
        {"text": "I do not eat pork", "metadata": {"since": 2019}},
        {"text": "I do not eat pork", "source": "web"},
    ],
)
def test_a_duplicate_that_could_lose_something_goes_to_a_reviewer(acme, second):
    acme.agent.write("I don't eat pork.")
    acme.agent.write(**second)
    drain()

    assert len(cases(acme, "duplicate")) == 1
    assert Memory.objects.filter(status="active").count() == 2


def test_a_conflict_with_org_is_marked_only_for_those_who_read_both(acme):
    acme.set_policy(approval_scopes=[])
    rule = acme.agent.write("The refund window is 30 days.", "org")
    acme.agent.write("The refund window is 90 days.", "team:support")
    drain()

    assert acme.agent.recall("refund window", ["team:support"])["items"][0]["conflicts_with"] == [rule["id"]]
    assert rule["id"] not in str(acme.key(read=["team:*"]).recall("refund window", ["team:support"]))


@pytest.mark.parametrize("with_facts", [True, False])
def test_one_case_lists_what_rested_on_a_fact_that_ended(acme, with_facts):
    def manager(name):
        fact = {"subject": "project", "predicate": "package_manager", "object": name, "single_valued": True}
        return {"facts": [fact]} if with_facts else {}

    acme.agent.write("The project uses npm as its package manager.", **manager("npm"))
    resting = {
        acme.agent.write(text, type="procedural")["id"]
        for text in ("To release, run npm ci and then tag the commit.", "Fix audit warnings with npm audit fix.")
    }
    acme.agent.write("Deploy by merging to the main branch.", type="procedural")
    acme.agent.write("The project moved from npm to pnpm as its package manager.", **manager("pnpm"))
    drain()
    if not with_facts:
        decide(acme, *cases(acme, "conflict"), "keep_newer")
        drain()

    (case,) = cases(acme, "feedback")
    assert set(case["memory_ids"]) == resting
    decide(acme, case, "end")
    assert {Memory.objects.get(id=each).status for each in resting} <= {"expired", "superseded"}


def test_working_memory_expires_and_can_then_be_written_again(acme):
    memory = acme.agent.write("Waiting for the build", type="working", observed_at="2026-01-01T00:00:00Z")
    past = timezone.now() - timedelta(seconds=1)
    Memory.objects.update(expires_at=past, valid_to=past)
    drain()

    assert acme.agent.status_of(memory) == "expired"
    assert acme.agent.recalled("build", as_of="2026-06-01T00:00:00Z") == [memory["text"]]
    assert acme.agent.write("Waiting for the build", type="working")["id"] != memory["id"]


def test_a_memory_long_unused_ranks_below_one_in_use(acme):
    for scope in ("user:ana", "user:bo"):
        acme.agent.write("The depot opens at six", scope, observed_at="2020-01-01T00:00:00Z")
    acme.agent.recall("When does the depot open?", ["user:bo"])
    Recall.objects.update(created_at=timezone.now() - timedelta(hours=1))
    drain()

    used, unused = acme.agent.recall("When does the depot open?", ["user:ana", "user:bo"])["items"]
    assert (used["scope"], used["score"] > unused["score"]) == ("user:bo", True)
