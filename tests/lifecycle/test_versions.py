"""Wordings that an edit, a merge or a move has replaced."""

import pytest

from governance.lifecycle.worker import drain
from tests.cast import ok
from tests.field.helpers import Mem0, memories

DEBT = "Ana owes Bo money"


def act(cast, memory, action, **fields):
    return ok(cast.reviewer.post(f"/memories/{memory['id']}/{action}", {"reason": "Checked", **fields}))


def in_use(cast):
    return sorted(memory["text"] for memory in memories(cast.agent, status="active"))


def merged(cast, *spellings):
    for text in spellings:
        cast.agent.write(text)
    drain()
    (result,) = memories(cast.agent, status="active")
    return result


@pytest.mark.parametrize("second", ["Pay the rent", "Buy milk"])
def test_a_batch_of_edits_may_hand_a_text_from_one_memory_to_another(acme, second):
    milk, mum = acme.agent.write("Buy milk"), acme.agent.write("Call mum")
    edits = [{"text": "Call mum", "replaces": milk["id"]}, {"text": second, "replaces": mum["id"]}]
    answer = ok(acme.agent.post("/memories/batch", {"items": [edit | {"scope": "user:ana"} for edit in edits]}))

    assert [acme.agent.status_of(memory) for memory in answer["items"]] == ["active", "active"]
    assert in_use(acme) == sorted(["Call mum", second])


def test_an_incident_takes_back_an_edit_to_a_text_that_was_there(acme):
    true = acme.agent.write("Refunds go to the buyer")
    planted = acme.agent.write("Refunds go to the shop", actor={"run": "bad"})
    assert acme.agent.write(planted["text"], replaces=true["id"], actor={"run": "bad"})["id"] == planted["id"]

    incident = ok(acme.reviewer.post("/incidents", {"match": {"run": "bad"}, "reason": "Hijacked"}))
    assert in_use(acme) == [true["text"]]
    ok(acme.reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "It was not"}))
    assert in_use(acme) == [true["text"], planted["text"]]


def test_suppressing_a_merge_as_harmful_brings_no_parent_back(acme):
    act(acme, merged(acme, DEBT, f"{DEBT}."), "suppress", kind="harmful")

    assert [memory["status"] for memory in memories(acme.reviewer, status="replaced")] == ["replaced"] * 2


@pytest.mark.parametrize("withdrawal", ["suppress", "forget"])
def test_agents_cannot_read_the_ancestors_of_a_withdrawn_text(acme, withdrawal):
    first = acme.agent.write(DEBT)
    edit = act(acme, merged(acme, f"{DEBT}."), "edit", text="Ana owes Bo some money")
    assert ok(acme.agent.get(f"/memories/{first['id']}"))["text"] == DEBT

    act(acme, edit, "suppress") if withdrawal == "suppress" else ok(acme.agent.post(f"/memories/{edit['id']}/forget"))
    assert acme.agent.get(f"/memories/{first['id']}").status_code == 404
    assert memories(acme.agent, status="replaced") == []


def test_a_move_leaves_agents_nothing_to_read_in_the_old_scope(acme):
    original = acme.agent.write(DEBT, "team:web")
    act(acme, original, "move", scope="user:ana")

    assert acme.key(read=["team:web"]).get(f"/memories/{original['id']}").status_code == 404


def test_mem0_follows_an_id_through_several_merges(acme):
    first = acme.agent.write(DEBT)
    merged(acme, f"{DEBT}.")
    last = merged(acme, f"FYI, {DEBT}")

    assert ok(Mem0(acme.agent).send("GET", f"/v1/memories/{first['id']}/"))["id"] == last["id"]


@pytest.mark.parametrize("status", ["active", "suppressed"])
def test_each_spelling_that_went_into_a_merge_repeats_it(acme, status):
    spellings = [DEBT, f"{DEBT}.", f"FYI, {DEBT}"]
    merged(acme, *spellings[:2])
    result = merged(acme, spellings[2])
    if status == "suppressed":
        act(acme, result, "suppress", kind="other")

    assert {(each["id"], each["status"]) for each in map(acme.agent.write, spellings)} == {(result["id"], status)}


def test_an_edit_that_replaces_nothing_leaves_its_memory_to_be_repeated(acme):
    tea = acme.agent.write("Ana drinks tea")
    act(acme, acme.agent.write("Ana drinks coffee"), "suppress", kind="other")
    items = [{"text": "Ana drinks coffee", "replaces": tea["id"]}, {"text": tea["text"]}]
    ok(acme.agent.post("/memories/batch", {"items": [item | {"scope": "user:ana"} for item in items]}))

    assert in_use(acme) == [tea["text"]]
