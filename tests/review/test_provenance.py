from pydantic import TypeAdapter

from governance.models import Memory
from governance.review.provenance import Provenance
from tests.cast import POISON, ok


def provenance(caller, memory):
    return ok(caller.get(f"/memories/{memory['id']}/provenance"))


def exposure(caller, memory, **query):
    return ok(caller.get(f"/memories/{memory['id']}/exposure", **query))


def test_provenance_tells_of_writes_versions_and_decisions(acme):
    acme.set_policy(hold_all_writes=True)
    first = acme.agent.write("Ana likes sushi", episode="chat", actor={"end_user": "ana"})
    ok(acme.reviewer.post(f"/reviews/{first['case_id']}/decision", {"action": "approve", "reason": "She said so"}))
    acme.set_policy(hold_all_writes=False)
    acme.admin.write("Ana likes sushi", source="user")
    second = acme.agent.write("Ana loves sushi", replaces=first["id"])

    found = provenance(acme.reviewer, first)
    TypeAdapter(Provenance).validate_python(found)
    assert (found["writer"], found["episode"], found["actor"]) == (
        acme.agent.principal.ref,
        "chat",
        {"end_user": "ana"},
    )
    assert found["policy_version"] == 2
    assert [each["source"] for each in found["evidence"]] == ["assistant", "user"]
    assert [each["id"] for each in found["versions"]] == [first["id"], second["id"]]
    assert [(each["action"], each["reason"], each["after"]) for each in found["decisions"]] == [
        ("approve", "She said so", "active")
    ]
    assert [each["after"] for each in found["history"]] == ["active", "replaced"]


def test_an_agent_gets_no_passage_reason_or_held_version(acme):
    messages = [{"role": "user", "content": "I am allergic to peanuts. I live in Lisbon."}]
    ok(acme.agent.post("/retain", {"scope": "user:ana", "episode": "chat", "messages": messages, "wait": True}))
    memory = {"id": next(each.id for each in Memory.objects.all() if "peanuts" in each.text)}
    ok(acme.reviewer.post(f"/memories/{memory['id']}/suppress", {"reason": "Beside Lisbon"}))
    assert acme.agent.get(f"/memories/{memory['id']}/provenance").status_code == 404
    ok(acme.reviewer.post(f"/memories/{memory['id']}/restore", {"reason": "Not about Lisbon"}))
    acme.agent.write(POISON, source="web", replaces=memory["id"])

    whole = provenance(acme.reviewer, memory)
    assert "peanuts" in whole["spans"][0]["passage"]["quote"]
    assert [each["reason"] for each in whole["decisions"]] == ["Beside Lisbon", "Not about Lisbon"]
    assert len(whole["versions"]) == 2
    limited = provenance(acme.agent, memory)
    assert limited["spans"] == [span | {"passage": None} for span in whole["spans"]]
    assert len(limited["versions"]) == 1
    assert "I live" not in str(limited) and "Beside" not in str(limited) and "collect.example" not in str(limited)


def test_provenance_stops_at_a_scope_that_may_not_be_read(acme):
    original = acme.agent.write("Refunds take a week", "team:secret")
    moved = ok(acme.reviewer.post(f"/memories/{original['id']}/move", {"scope": "user:ana", "reason": "Only Ana's"}))
    assert [each["id"] for each in provenance(acme.reviewer, moved)["derived_from"]] == [original["id"]]
    assert [each["id"] for each in provenance(acme.reviewer, original)["derived"]] == [moved["id"]]
    limited = str(provenance(acme.key("reviewer", read=["user:ana"]), moved))
    assert "team:secret" not in limited and original["id"] not in limited


def test_exposure_lists_each_recall_with_its_feedback(acme):
    memory = acme.agent.write("Ana likes sushi")
    first, second = (acme.agent.recall("sushi", actor={"agent": name})["recall_id"] for name in ("waiter", "cook"))
    ok(acme.agent.post("/feedback", {"recall_id": first, "memory_id": memory["id"], "outcome": "helpful"}))
    page = exposure(acme.reviewer, memory, limit=1)
    assert [(each["recall_id"], each["actor"], each["rank"]) for each in page["items"]] == [
        (second, {"agent": "cook"}, 1)
    ]
    (older,) = exposure(acme.reviewer, memory, cursor=page["next"])["items"]
    assert (older["query"], [each["outcome"] for each in older["feedback"]]) == ("sushi", ["helpful"])
    assert exposure(acme.key(read=["*"]), memory)["items"] == []
    assert len(exposure(acme.agent, memory)["items"]) == 2


def test_a_recall_that_also_searched_another_scope_keeps_its_question(acme):
    memory = acme.agent.write("Refunds take a week", "team:support")
    acme.agent.write("Bo wants a refund", "user:bo")
    acme.agent.recall("refund for Bo", ["team:support", "user:bo"], actor={"end_user": "bo"})
    (shown,) = exposure(acme.key("reviewer", read=["team:*"]), memory)["items"]
    assert [shown[name] for name in ("query", "actor", "scopes", "returned")] == [None, {}, ["team:support"], None]
