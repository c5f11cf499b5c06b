import pytest

from governance.models import AuditEvent, Decision
from tests.cast import ok
from tests.review.queues import case_of, conflict, decide, poison, undo

RULE = "The office closes at six."


def key_of(cast, name, role="reviewer", **options):
    return cast.key(role, owner=cast.member("reviewer", name).user_id, **options)


def test_a_decision_waits_for_a_second_person(acme):
    acme.set_policy(second_person=["approval"])
    held = acme.agent.write(RULE, "org")
    first = key_of(acme, "ada")
    proposed = ok(decide(first, held["case_id"], "approve"))
    assert (proposed["status"], proposed["decision"]["state"]) == ("open", "proposed")
    assert acme.agent.recalled("When does the office close?", ["org"]) == []

    assert decide(first, held["case_id"], "approve").status_code == 403
    assert decide(key_of(acme, "ada"), held["case_id"], "approve").status_code == 403
    in_person = acme.console("reviewer", "ada").post(f"/queues/{held['case_id']}/", {"action": "approve"})
    assert in_person.status_code == 403

    second = key_of(acme, "bo")
    confirmed = ok(decide(second, held["case_id"], "approve"))["decision"]
    assert (confirmed["decided_by"], confirmed["confirmed_by"]) == (first.principal.ref, second.principal.ref)
    assert acme.agent.recalled("When does the office close?", ["org"]) == [RULE]


def test_a_key_with_no_owner_counts_as_itself(acme):
    acme.set_policy(second_person=["poison"])
    held = poison(acme)
    ok(decide(acme.reviewer, held["case_id"], "reject"))
    assert decide(acme.reviewer, held["case_id"], "reject").status_code == 403
    assert ok(decide(acme.admin, held["case_id"], "reject"))["status"] == "decided"


def test_quarantine_is_no_way_round_the_second_approver(acme):
    acme.set_policy(second_person=["approval"])
    assert ok(decide(acme.reviewer, poison(acme, scope="org")["case_id"], "approve"))["status"] == "open"
    assert ok(decide(acme.reviewer, poison(acme, scope="user:ben")["case_id"], "approve"))["status"] == "decided"


def test_a_reworded_merge_is_no_way_round_it_either(acme):
    case_id, *_ = conflict(acme)
    acme.set_policy(second_person=["approval"], approval_scopes=["user:*"])
    assert ok(decide(acme.reviewer, case_id, "merge", text="Ana may sign anything."))["status"] == "open"
    assert ok(decide(acme.reviewer, case_id, "merge", text="Ana may sign nothing."))["status"] == "open"


def test_confirming_applies_the_proposed_details_and_disagreeing_proposes_anew(acme):
    acme.set_policy(second_person=["conflict"])
    case_id, *_ = conflict(acme)
    stale = ok(decide(acme.reviewer, case_id, "merge", text="Ana lives in both."))["decision"]["id"]
    proposed = ok(decide(acme.admin, case_id, "merge", text="Ana moved from Lisbon to Porto."))
    assert proposed["status"] == "open"
    assert decide(acme.reviewer, case_id, "merge", confirms=stale).status_code == 409
    assert decide(acme.reviewer, case_id, "merge").status_code == 422  # they may not have seen the new wording
    ok(decide(acme.reviewer, case_id, "merge", confirms=proposed["decision"]["id"]))
    assert acme.agent.recalled("Where does Ana live?") == ["Ana moved from Lisbon to Porto."]
    assert list(Decision.objects.order_by("id").values_list("state", flat=True)) == ["declined", "applied"]


def test_a_withdrawn_proposal_cannot_be_confirmed(acme):
    acme.set_policy(second_person=["poison"])
    held = poison(acme)
    ok(decide(acme.reviewer, held["case_id"], "approve"))
    ok(undo(acme.reviewer, held["case_id"]))
    assert ok(decide(acme.admin, held["case_id"], "approve"))["status"] == "open"


@pytest.mark.parametrize("options", [{}, {"text": "The office closes at seven."}])
def test_nobody_approves_their_own_write(acme, options):
    acme.member("reviewer", "bo")
    held = key_of(acme, "ada", "agent", read=["*"], write=["*"]).write(RULE, "org")
    own_key = key_of(acme, "ada")
    assert decide(own_key, held["case_id"], "approve", **options).status_code == 403
    assert ok(decide(own_key, held["case_id"], "reject"))["status"] == "decided"


def test_the_only_reviewer_may_and_the_audit_shows_it(acme):
    held = acme.reviewer.write(RULE, "org")
    ok(decide(acme.reviewer, case_of(acme, "approval")["id"], "approve"))
    event = AuditEvent.objects.get(action="case.self_approved")
    assert (event.target, event.reason) == (held["case_id"], "only_reviewer")
    assert ok(acme.reviewer.get("/reviews/report"))["queues"][1]["own_write"] == 1
