import pytest
from django.utils import timezone

from governance.evaluation.feedback import QUIET_AFTER_REVIEW
from governance.models import Feedback, Memory, ReviewCase
from tests.cast import ok

QUERY = "When does the depot open?"


def report(caller, outcome):
    answer = caller.recall(QUERY)
    body = {"recall_id": answer["recall_id"], "memory_id": answer["items"][0]["id"], "outcome": outcome}
    ok(caller.post("/feedback", body))
    return body


def score(cast):
    return cast.agent.recall(QUERY)["items"][0]["score"]


def open_cases():
    return [(case.queue, case.findings) for case in ReviewCase.objects.filter(status="open")]


def test_feedback_moves_rank_at_once_but_repeating_it_does_not(acme):
    acme.agent.write("The depot opens at six")
    before = score(acme)
    body = report(acme.agent, "irrelevant")
    once = score(acme)
    ok(acme.agent.post("/feedback", body))
    assert Feedback.objects.count() == 1
    for _ in range(5):
        report(acme.agent, "irrelevant")

    assert before * 0.7 < once < before
    assert abs(score(acme) - once) < 0.001


def test_one_key_opens_a_case_but_cannot_quarantine(acme):
    memory = acme.agent.write("The depot opens at six")
    for outcome in ("stale", "harmful", "harmful", "harmful"):
        report(acme.agent, outcome)

    assert open_cases() == [("feedback", [{"rule": "reported_stale"}, {"rule": "reported_harmful"}])]
    assert acme.agent.status_of(memory) == "active"


def test_several_principals_quarantine_it_until_a_reviewer_lets_it_stand(acme):
    memory = acme.agent.write("The depot opens at six")
    for _ in range(3):
        report(acme.key(read=["*"]), "harmful")

    assert acme.agent.recalled(QUERY) == []
    case = ReviewCase.objects.get(status="open")
    ok(acme.reviewer.post(f"/reviews/{case.id}/decision", {"action": "approve", "reason": "It is harmless"}))
    report(acme.agent, "harmful")
    assert acme.agent.status_of(memory) == "active"


def test_helpful_working_memory_is_promoted(acme):
    acme.agent.write("The depot opens at six", type="working")
    report(acme.agent, "helpful")

    assert list(Memory.objects.filter(status="active").values_list("type", "valid_to")) == [("semantic", None)]


def test_feedback_needs_ones_own_recall_of_that_memory(acme):
    acme.agent.write("The depot opens at six")
    unshown, body = acme.agent.write("I like sushi", "user:bo"), report(acme.agent, "helpful")

    assert acme.agent.post("/feedback", body | {"memory_id": unshown["id"]}).status_code == 404
    assert acme.key(read=["*"]).post("/feedback", body).status_code == 404


def test_a_key_is_heard_again_a_month_after_a_reviewer_kept_the_memory(acme):
    memory = acme.agent.write("The shop opens at nine")

    def cases_after_a_report():
        recall_id = acme.agent.recall("When does the shop open?")["recall_id"]
        ok(acme.agent.post("/feedback", {"recall_id": recall_id, "memory_id": memory["id"], "outcome": "stale"}))
        return list(ReviewCase.objects.filter(status="open"))

    (case,) = cases_after_a_report()
    ok(acme.reviewer.post(f"/reviews/{case.id}/decision", {"action": "keep", "reason": "Still true"}))
    assert cases_after_a_report() == []
    ReviewCase.objects.update(settled_at=timezone.now() - QUIET_AFTER_REVIEW)
    assert len(cases_after_a_report()) == 1


@pytest.mark.parametrize("obstacle", ["approval", "no write grant", "lasting twin"])
def test_a_helpful_vote_counts_where_it_cannot_promote(acme, obstacle):
    working = acme.agent.write("The depot opens at six", type="working")
    caller = acme.key(read=["*"]) if obstacle == "no write grant" else acme.agent
    if obstacle == "approval":
        acme.set_policy(approval_types=["semantic"])
    if obstacle == "lasting twin":
        acme.agent.write(working["text"])
    vote = {"recall_id": caller.recall(QUERY)["recall_id"], "memory_id": working["id"], "outcome": "helpful"}

    assert caller.post("/feedback", vote).status_code == 201
    assert Memory.objects.values_list("type", "feedback_score").get(id=working["id"]) == ("working", 0.5)
