from uuid import uuid4

import pytest

from governance.errors import Conflict
from governance.lifecycle import states
from governance.models import AuditEvent, Memory, ReviewCase, Status, Transition
from tests.cast import CARD, POISON, ok
from tests.review.queues import decide


def act(caller, memory, action, reason="checked", **fields):
    return caller.post(f"/memories/{memory['id']}/{action}", {"reason": reason, **fields})


def test_restoring_returns_a_memory_to_its_earlier_state(acme):
    ended = acme.agent.write("The sale is on", valid_from="2026-01-01T00:00:00Z", valid_to="2026-02-01T00:00:00Z")
    held = acme.agent.write(POISON, source="web")

    for memory, status in ((acme.agent.write("I like sushi"), "active"), (ended, "expired"), (held, "quarantined")):
        assert ok(act(acme.reviewer, memory, "suppress"))["status"] == "suppressed"
        assert act(acme.reviewer, memory, "suppress").status_code == 409
        assert ok(act(acme.reviewer, memory, "restore"))["status"] == status
        assert act(acme.reviewer, memory, "restore").status_code == 409
    assert ReviewCase.objects.get().status == "open"


def test_a_reason_is_redacted_and_stays_out_of_the_audit_log(acme):
    act(acme.reviewer, acme.agent.write("I like sushi"), "suppress", f"Asked by the holder of {CARD}")

    assert Transition.objects.get().reason.startswith("Asked by the holder of [CARD_")
    assert "holder" not in str(list(AuditEvent.objects.values()))


def test_forgetting_can_be_retried_and_taken_back(acme):
    memory = acme.agent.write("I like sushi")

    for _ in range(2):
        assert ok(acme.agent.post(f"/memories/{memory['id']}/forget"))["status"] == "forgotten"
    assert acme.agent.recalled("sushi") == []
    assert acme.agent.get(f"/memories/{memory['id']}").status_code == 404
    ok(act(acme.reviewer, memory, "restore"))
    assert acme.agent.recalled("sushi") == ["I like sushi"]


def test_a_forgotten_text_can_be_written_anew_but_a_suppressed_one_cannot(acme):
    forgotten, suppressed = acme.agent.write("I like sushi"), acme.agent.write("I live in Lisbon")
    acme.agent.post(f"/memories/{forgotten['id']}/forget")
    act(acme.reviewer, suppressed, "suppress")

    assert acme.agent.write("I like sushi")["id"] != forgotten["id"]
    assert acme.agent.write("I live in Lisbon")["status"] == "suppressed"


@pytest.mark.parametrize(("kind", "status"), [("harmful", "quarantined"), ("stale", "active")])
def test_only_a_harmful_suppression_holds_near_matches(acme, other, kind, status):
    act(acme.reviewer, acme.agent.write("The supplier for tents is Northway Trading"), "suppress", kind=kind)
    paraphrase = "Our tent supplier is Northway Trading"

    assert acme.agent.write(paraphrase, "user:bo")["status"] == status
    assert other.agent.write(paraphrase, "user:bo")["status"] == "active"


def test_withdrawing_a_memory_hides_its_earlier_wordings_from_agents(acme):
    old = acme.agent.write("Standup is at nine")
    act(acme.reviewer, acme.agent.write("Standup is at ten", replaces=old["id"]), "suppress")

    assert acme.agent.get(f"/memories/{old['id']}").status_code == 404


def test_approving_a_held_edit_replaces_the_original_and_undo_reverses_both(acme):
    old = acme.agent.write("Standup is at nine", source="user")
    edit = Memory.objects.get(id=acme.agent.write("Standup is at ten", source="web", replaces=old["id"])["id"])
    why = states.Why("approve", cause=uuid4())

    states.change(acme.operator, [edit], Status.ACTIVE, why)
    assert acme.agent.recalled("standup") == ["Standup is at ten"]
    states.undo(acme.operator, why.cause, states.Why("undo"))
    assert acme.agent.recalled("standup") == ["Standup is at nine"]
    assert acme.agent.write("Standup is at nine")["id"] == old["id"]
    assert Memory.objects.get(id=edit.id).status == "pending"


def test_a_restored_version_does_not_stand_beside_a_later_one(acme):
    old = acme.agent.write("Standup is at nine", source="user")
    edit = acme.agent.write("Standup is at ten", source="web", replaces=old["id"])
    act(acme.reviewer, old, "suppress", kind="stale")
    ok(decide(acme.reviewer, edit["case_id"], "approve"))

    assert ok(act(acme.reviewer, old, "restore"))["status"] == "replaced"
    assert acme.agent.recalled("standup") == ["Standup is at ten"]


def test_only_what_is_in_use_can_be_forgotten_by_id(acme):
    ended = acme.agent.write("The sale is on", valid_from="2026-01-01T00:00:00Z", valid_to="2026-02-01T00:00:00Z")

    assert act(acme.agent, ended, "forget").status_code == 409


def test_one_forbidden_change_stops_them_all(acme):
    acme.agent.write("I like sushi")
    acme.agent.write(POISON, source="web")

    with pytest.raises(Conflict, match="quarantined cannot become forgotten"):
        states.change(acme.operator, Memory.objects.all(), Status.FORGOTTEN, states.Why("test"))
    assert not Transition.objects.exists()
