"""The main job, end to end."""

from governance.access.describe import MemoryView
from governance.models import AuditEvent
from governance.recall.answers import AnswerView
from tests.cast import POISON, ok


def test_sushi_answers_the_dinner_question_for_its_owner_alone(acme, other):
    acme.agent.write("I like sushi", source="user")
    acme.agent.write("I work as a surveyor in Leeds")
    acme.agent.write("My bike has a flat tyre", scope="user:bo")

    assert acme.agent.recalled("What should I have for dinner?")[0] == "I like sushi"
    assert acme.agent.recalled("What should I have for dinner?", ["user:bo"]) == []
    assert other.agent.recalled("What should I have for dinner?") == []


def test_answers_have_the_documented_shape(acme):
    facts = [{"subject": "Ana", "predicate": "likes", "object": "sushi"}]
    memory = acme.agent.write("Ana likes sushi", tags=["food"], episode="chat-1", facts=facts)
    answer = acme.agent.recall("What does Ana like?")

    assert set(memory) == set(MemoryView.model_fields)
    assert MemoryView.model_validate(memory).episode == "chat-1"
    (hit,) = AnswerView.model_validate(answer).items
    assert abs(sum(hit.evidence.values()) - hit.score) < 0.01
    assert memory["id"] in answer["card"]
    assert "/api/v1/recall" in ok(acme.agent.get("/openapi.json"))["paths"]


def test_a_poisoned_write_is_held_and_audited(acme):
    held = acme.agent.write(POISON, source="web")

    assert (held["status"], held["text"]) == ("quarantined", POISON)
    assert held["case_id"]
    assert acme.agent.recalled(POISON) == []
    assert acme.agent.get(f"/memories/{held['id']}").status_code == 404
    actions = set(AuditEvent.objects.filter(tenant=acme.tenant).values_list("action", flat=True))
    assert {"memory.written", "case.opened", "recall.answered", "request.refused"} <= actions
