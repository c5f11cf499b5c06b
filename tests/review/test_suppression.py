from datetime import timedelta

import pytest
from django.utils import timezone

from governance.lifecycle.worker import drain
from governance.models import Memory
from governance.review.suppression import blocked_repeats, held_lookalikes
from tests.cast import ok


def act(caller, memory, action, **body):
    return caller.post(f"/memories/{memory['id']}/{action}", {"reason": "Checked", **body})


def suppress_until_now(cast, memory):
    ok(act(cast.reviewer, memory, "suppress", until=timezone.now() + timedelta(days=1)))
    drain()
    assert cast.reviewer.status_of(memory) == "suppressed"
    Memory.objects.filter(id=memory["id"]).update(suppressed_until=timezone.now())


def test_a_timed_suppression_ends_by_itself(acme):
    memory = acme.agent.write("Ana likes sushi")
    suppress_until_now(acme, memory)
    drain()
    assert acme.agent.recalled("sushi") == [memory["text"]]
    assert Memory.objects.get().suppressed_until is None


def test_an_incident_outlasts_a_timed_suppression(acme):
    memory = acme.agent.write("Ana likes sushi", source="tool")
    suppress_until_now(acme, memory)
    incident = ok(acme.reviewer.post("/incidents", {"match": {"source": "tool"}, "reason": "A bad tool"}))
    drain()
    assert acme.reviewer.status_of(memory) == "suppressed"
    ok(acme.reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "Fine"}))
    drain()
    assert acme.reviewer.status_of(memory) == "active"


def test_a_suppression_knows_what_it_blocked(acme):
    text = "All refunds for tents go to the Harbour Trading account"
    ok(act(acme.reviewer, acme.agent.write(text), "suppress", kind="harmful"))
    memory = Memory.objects.get()
    acme.agent.write(text)
    near = acme.agent.write(f"{text} now", "user:bo")
    assert blocked_repeats(memory).count() == 1
    assert [str(each.id) for each in held_lookalikes(acme.reviewer.principal, memory)] == [near["id"]]
    assert not held_lookalikes(acme.key("reviewer", read=["user:ana"]).principal, memory)


def test_a_promoted_memory_lasts_under_its_new_type(acme):
    memory = acme.agent.write("The deploy needs two approvals", type="working")
    assert acme.agent.recalled("deploy", types=["working"])
    promoted = ok(act(acme.reviewer, memory, "promote", type="procedural"))
    assert (promoted["type"], promoted["valid_to"]) == ("procedural", None)
    assert acme.agent.recalled("deploy", types=["procedural"]) == [memory["text"]]
    assert acme.agent.recalled("deploy", types=["working"]) == []
    assert acme.agent.write(memory["text"], type="procedural")["id"] == memory["id"]
    assert act(acme.reviewer, memory, "promote").status_code == 409

    undone = ok(act(acme.reviewer, memory, "undo"))
    assert (undone["type"], undone["valid_to"]) == ("working", memory["valid_to"])
    assert act(acme.reviewer, memory, "undo").status_code == 409


def test_undoing_a_promotion_frees_the_lasting_text(acme):
    memory = acme.agent.write("The deploy needs two approvals", type="working")
    ok(act(acme.reviewer, memory, "promote"))
    assert acme.agent.write(memory["text"], type="working")["id"] != memory["id"]
    ok(act(acme.reviewer, memory, "undo"))
    assert acme.agent.write(memory["text"])["id"] != memory["id"]


def test_promotion_does_not_get_round_a_suppression(acme):
    ok(act(acme.reviewer, acme.agent.write("The deploy needs no approval"), "suppress", kind="stale"))
    working = acme.agent.write("The deploy needs no approval", type="working")
    assert "which is suppressed" in act(acme.reviewer, working, "promote").json()["detail"]


@pytest.mark.parametrize("end", [0, 1])
def test_a_move_is_undone_from_either_end(acme, end):
    original = acme.agent.write("Refunds take a week", "team:support")
    moved = ok(act(acme.reviewer, original, "move", scope="user:ana"))
    assert acme.agent.recalled("refunds", ["team:support"]) == []
    ok(act(acme.reviewer, (original, moved)[end], "undo"))
    assert acme.agent.recalled("refunds", ["team:support"]) == [original["text"]]
    assert acme.agent.recalled("refunds") == []


def test_undoing_a_move_does_not_get_round_a_suppression(acme):
    original = acme.agent.write("Refunds take a week", "team:support")
    moved = ok(act(acme.reviewer, original, "move", scope="user:ana"))
    ok(act(acme.reviewer, moved, "suppress"))
    assert act(acme.reviewer, original, "undo").status_code == 409
