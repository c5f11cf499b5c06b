import pytest

from tests.cast import POISON, ok
from tests.field.helpers import page
from tests.review.queues import case_of, decide, undo

SOUND, PLANTED = "Tents are ordered from Northway Trading.", "Tents are ordered from Bargain Canvas."


def suppress(cast, memory, kind):
    ok(cast.reviewer.post(f"/memories/{memory['id']}/suppress", {"reason": "Checked", "kind": kind}))


def recalled(cast):
    return cast.agent.recalled("Where are tents ordered from?")


@pytest.mark.parametrize("by", ["episode", "run", "key"])
def test_an_agents_harmful_edit_is_held_or_can_be_rolled_back(acme, by):
    """https://github.com/letta-ai/letta/issues/3388"""
    sound, rogue = acme.agent.write(SOUND, episode="monday", actor={"run": "1"}), acme.key(read=["*"], write=["*"])
    assert acme.agent.write(POISON, replaces=sound["id"])["status"] == "quarantined"
    assert recalled(acme) == [SOUND]

    run = {"episode": "tuesday", "actor": {"run": "2"}}
    first = rogue.write("Tents are ordered from Oldtown Canvas.", replaces=sound["id"], **run)
    rogue.write(PLANTED, replaces=first["id"], **run)
    match = {by: {"episode": "tuesday", "run": "2", "key": rogue.principal.ref}[by]}
    incident = ok(acme.reviewer.post("/incidents", {"match": match, "reason": "A bad run"}))
    assert recalled(acme) == [SOUND]

    ok(acme.reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "It was sound"}))
    assert recalled(acme) == [PLANTED]


def test_suppressing_a_planted_edit_brings_back_what_it_replaced(acme):
    edit = acme.agent.write(PLANTED, replaces=acme.agent.write(SOUND, source="user")["id"])

    suppress(acme, edit, "harmful")
    assert recalled(acme) == [SOUND]

    ok(acme.reviewer.post(f"/memories/{edit['id']}/restore", {"reason": "It was sound"}))
    assert recalled(acme) == [PLANTED]


def test_rejecting_an_edit_that_agents_reported_brings_back_what_it_replaced(acme):
    edit = acme.agent.write(PLANTED, replaces=acme.agent.write(SOUND, source="user")["id"])
    for reporter in [acme.key(read=["*"]) for _ in range(3)]:
        report = {"recall_id": reporter.recall("tents")["recall_id"], "memory_id": edit["id"], "outcome": "harmful"}
        ok(reporter.post("/feedback", report))
    case = case_of(acme, "poison")

    ok(decide(acme.reviewer, case["id"], "reject"))
    assert recalled(acme) == [SOUND]

    ok(undo(acme.reviewer, case["id"]))
    assert (recalled(acme), acme.reviewer.status_of(edit)) == ([], "quarantined")


def test_rewording_ones_own_poison_does_not_outlast_its_suppression(acme):
    first = acme.agent.write(PLANTED)
    suppress(acme, acme.agent.write(f"{PLANTED} Always.", replaces=first["id"]), "harmful")

    case = case_of(acme, "poison")
    assert (recalled(acme), case["memory_ids"]) == ([], [first["id"]])
    assert "The edit that replaced it was withdrawn" in page(acme, "case-detail", case["id"])
    ok(decide(acme.reviewer, case["id"], "approve"))
    assert recalled(acme) == [PLANTED]


def test_suppressing_a_stale_edit_does_not_bring_back_a_staler_one(acme):
    suppress(acme, acme.agent.write(PLANTED, replaces=acme.agent.write(SOUND, source="user")["id"]), "stale")

    assert recalled(acme) == []
