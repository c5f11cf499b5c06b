import pytest

from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Memory, RedactedValue
from governance.review.moves import move
from tests.cast import ok
from tests.review.queues import case_of, decide, undo

TEXT = "Refunds go to ana@example.com within five days."


def test_a_move_to_a_narrower_scope_is_made_at_once(acme):
    fact = {"subject": "refunds", "predicate": "take", "object": "five days"}
    original = acme.agent.write(TEXT, "team:support", tags=["refunds"], facts=[fact], episode="team-chat")
    moved = move(acme.reviewer.principal, original["id"], "user:ana", "Only hers")

    assert acme.agent.recalled("refunds", ["team:support"]) == []
    (hit,) = acme.agent.recall("refunds")["items"]
    assert (hit["text"], hit["tags"], hit["facts"]) == (original["text"], ["refunds"], original["facts"])
    assert (hit["episode"], hit["redactions"]) == (None, original["redactions"])
    assert list(moved.links.values_list("kind", "target")) == [
        ("derived_from", Memory.objects.get(status="replaced").id)
    ]
    assert RedactedValue.objects.filter(memory=moved).exists()
    assert acme.agent.write(TEXT)["id"] == hit["id"]


def test_a_move_to_a_wider_scope_waits_for_someone_else(acme):
    original = acme.agent.write(TEXT)
    moved = move(acme.reviewer.principal, original["id"], "team:support", "Useful to all")
    case_id, admin = case_of(acme, "approval")["id"], acme.admin
    assert (moved.status, acme.agent.recalled("refunds", ["team:support"])) == ("pending", [])
    assert decide(acme.reviewer, case_id, "approve").status_code == 403

    ok(decide(admin, case_id, "approve"))
    assert (acme.agent.recalled("refunds"), acme.agent.recalled("refunds", ["team:support"])) == ([], [moved.text])
    ok(undo(admin, case_id))
    assert (acme.agent.recalled("refunds"), acme.agent.recalled("refunds", ["team:support"])) == ([moved.text], [])


def test_a_move_cannot_bring_back_what_was_suppressed_meanwhile(acme):
    original = acme.agent.write(TEXT)
    move(acme.reviewer.principal, original["id"], "org", "Useful to all")
    ok(acme.admin.post(f"/memories/{original['id']}/suppress", {"reason": "wrong"}))
    assert decide(acme.admin, case_of(acme, "approval")["id"], "approve").status_code == 409
    assert not Memory.objects.filter(status="active").exists()


def test_a_move_is_refused_without_loss(acme):
    original = acme.agent.write(TEXT, "team:support")
    blocked = acme.agent.write(TEXT, "user:ben")
    ok(acme.admin.post(f"/memories/{blocked['id']}/suppress", {"reason": "wrong"}))
    narrow = acme.key("reviewer", read=["*"], write=["team:*"]).principal
    reviewer = acme.reviewer.principal
    for principal, scope, error in [
        (narrow, "user:ana", Forbidden),
        (reviewer, "team:support", Invalid),
        (reviewer, "nowhere", Invalid),
        (reviewer, "user:ben", Conflict),
    ]:
        with pytest.raises(error):
            move(principal, original["id"], scope, "Because")
    assert (acme.agent.status_of(original), Memory.objects.count()) == ("active", 2)


def test_a_narrower_scope_that_policy_guards_still_needs_approval(acme):
    memory = acme.agent.write("Refunds need no receipt.", "team:support")
    acme.set_policy(approval_scopes=["project:payments"])
    body = {"scope": "project:payments", "reason": "Belongs there"}
    assert ok(acme.reviewer.post(f"/memories/{memory['id']}/move", body))["status"] == "pending"
