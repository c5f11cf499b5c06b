from tests.cast import CARD, POISON, ok
from tests.review.queues import decide

FACT = {"subject": "Ana", "predicate": "lives_in", "object": "Lisbon", "single_valued": True}


def edit(caller, memory, text, **fields):
    return caller.post(f"/memories/{memory['id']}/edit", {"text": text, "reason": "She told us", **fields})


def test_an_edit_is_a_redacted_new_version_that_can_be_undone(acme):
    original = acme.agent.write("Ana lives in Lisbn", tags=["home"], facts=[FACT], source="user")
    edited = ok(edit(acme.reviewer, original, f"Ana lives in Lisbon, and pays with {CARD}"))

    assert acme.agent.recalled("Where does Ana live?") == [edited["text"]]
    assert edited["text"].startswith("Ana lives in Lisbon, and pays with [CARD_")
    for kept in ("lineage", "tags", "facts", "source", "observed_at"):
        assert edited[kept] == original[kept]
    assert "She told us" in acme.reviewer.get(f"/memories/{original['id']}/provenance").text

    ok(acme.reviewer.post(f"/memories/{edited['id']}/undo", {"reason": "Wrong Ana"}))
    assert acme.agent.recalled("Where does Ana live?") == [original["text"]]


def test_facts_can_be_left_behind(acme):
    original = acme.agent.write("Ana lives in Lisbon", facts=[FACT])
    assert ok(edit(acme.reviewer, original, "Ana often visits Lisbon", keep_facts=False))["facts"] == []


def test_an_edit_passes_the_screen_and_policy_like_any_write(acme):
    rule = acme.agent.write("Refunds take five days", "org")
    ok(decide(acme.reviewer, rule["case_id"], "approve"))
    assert ok(edit(acme.reviewer, rule, POISON))["status"] == "quarantined"
    waiting = ok(edit(acme.reviewer, rule, "Refunds take ten days"))
    assert waiting["status"] == "pending"
    assert "She told us" in acme.admin.get(f"/reviews/{waiting['case_id']}").text
    assert acme.agent.recalled("refunds", ["org"]) == ["Refunds take five days"]

    ok(decide(acme.admin, waiting["case_id"], "approve"))
    assert acme.agent.recalled("refunds", ["org"]) == ["Refunds take ten days"]


def test_a_refused_edit_changes_nothing(acme):
    sushi, ramen = acme.agent.write("I like sushi"), acme.agent.write("I like ramen")
    assert edit(acme.reviewer, sushi, sushi["text"]).status_code == 422
    assert edit(acme.reviewer, sushi, ramen["text"]).status_code == 409
    assert acme.agent.recalled("sushi")[0] == sushi["text"]

    ok(acme.reviewer.post(f"/memories/{sushi['id']}/suppress", {"reason": "Outdated"}))
    assert edit(acme.reviewer, sushi, "I like udon").status_code == 409
