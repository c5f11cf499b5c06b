import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.audit import keys
from governance.audit.checker import Tampered
from governance.audit.signatures import from_pem
from governance.audit.verify_file import verify_receipt
from governance.audit.verify_live import verify_tenant
from governance.erasure import requests, running
from governance.erasure.plans import Subject, plan
from governance.erasure.sweeping import sweep
from governance.erasure.tenants import request_tenant_erasure
from governance.errors import Conflict
from governance.evolution import merging
from governance.lifecycle.states import Why
from governance.lifecycle.worker import drain
from governance.models import (
    Episode,
    Erasure,
    Evidence,
    Job,
    Link,
    Memory,
    Message,
    Recall,
    User,
)
from tests.cast import POISON, ok
from tests.erasure.helpers import (
    CANARY,
    Killed,
    derive,
    erase,
    kill_at_second_slice,
    retain,
    texts,
)
from tests.stored import tables_with


def test_erasing_a_memory_reaches_all_that_came_of_it_and_nothing_else(acme):
    facts = [{"subject": CANARY, "predicate": "is", "object": CANARY}]
    first = acme.agent.write(f"My cat is {CANARY}", tags=[CANARY], metadata={CANARY: 1}, facts=facts, episode=CANARY)
    second = acme.agent.write(f"My old cat is {CANARY}", replaces=first["id"], speaker=CANARY, actor={"run": CANARY})
    acme.agent.write(f"{CANARY} needs a vet", "user:bo", links=[{"kind": "derived_from", "memory_id": second["id"]}])
    acme.agent.write("I like sushi", links=[{"memory_id": second["id"]}])
    acme.agent.recall(f"Who is {CANARY}?")
    acme.reviewer.post(f"/memories/{second['id']}/suppress", {"reason": f"{CANARY} is private"})
    acme.agent.recall(f"Is {CANARY} gone?")

    assert acme.admin.delete(f"/memories/{first['id']}").status_code == 202
    assert acme.admin.status_of(second) == "erased"
    drain()
    assert tables_with(CANARY) == []
    assert acme.agent.recalled("sushi") == texts(acme) == ["I like sushi"]
    assert acme.reviewer.post(f"/memories/{second['id']}/restore", {"reason": "oops"}).status_code == 409
    assert verify_tenant(acme.tenant.id).last > 10


def test_erasing_a_merge_reaches_its_parents_and_a_merge_in_flight_is_refused(acme):
    for text in (f"{CANARY} is a cat", f"{CANARY} is grey", f"{CANARY} is old"):
        acme.agent.write(text)
    first, second, third = Memory.objects.order_by("id")
    merged = merging.merge(acme.operator, [first, second], Why("merge"))
    in_flight = merging.plan_merge(acme.operator, [merged, third])

    acme.admin.delete(f"/memories/{merged.id}")
    with pytest.raises(Conflict):
        merging.save_merge(acme.operator, in_flight, Why("merge"))
    assert list(Memory.objects.exclude(status="erased")) == [third]


def test_erasing_an_extracted_memory_masks_its_passage_and_keeps_the_rest(acme):
    retain(acme, f"My cat is called {CANARY}. I am allergic to peanuts.")
    erase(acme, memory_id=str(Memory.objects.get(text__contains=CANARY).id))

    assert tables_with(CANARY) == []
    assert Message.objects.get().content.endswith("█ I am allergic to peanuts.")


def test_one_message_goes_and_a_longer_copy_does_not_bring_it_back(acme):
    said = [f"My cat is called {CANARY}.", "I am allergic to peanuts."]
    retain(acme, *said)
    erase(acme, message_id=str(Message.objects.get(position=0).id))
    retain(acme, *said, "I work as a welder.")

    assert tables_with(CANARY) == []
    assert len(texts(acme)) == 2


def test_an_episode_goes_even_while_it_waits_for_extraction(acme):
    retain(acme, "I am allergic to peanuts.", episode="other")
    messages = [{"role": "user", "content": f"My cat is called {CANARY}."}]
    acme.agent.post("/retain", {"scope": "user:ana", "episode": CANARY, "messages": messages})
    erase(acme, episode_id=str(Episode.objects.get(name=CANARY).id))

    assert tables_with(CANARY) == []
    assert len(texts(acme)) == 1


def test_a_scope_is_out_of_reach_at_once_and_can_start_again(acme, other):
    scope = f"user:{CANARY}"
    items = [{"text": f"{CANARY} ran lap {n}", "scope": scope, "type": "episodic"} for n in range(120)]
    ok(acme.agent.post("/memories/batch", {"items": [*items, {"text": "I like sushi", "scope": scope}]}))
    acme.agent.recall(f"unanswered {CANARY}", [scope], actor={"end_user": CANARY})
    other.agent.write("I like ramen")

    assert acme.admin.post("/erasures", {"scope": scope, "reason": "asked"}).status_code == 202
    assert acme.agent.recalled("sushi", [scope]) == []
    acme.agent.write("I like sushi", scope)
    drain()
    assert acme.agent.recalled("sushi", [scope]) == texts(acme) == ["I like sushi"]
    assert erase(acme, scope=scope)["counts"]["memories"] == 1
    assert tables_with(CANARY) == []
    assert texts(other) == ["I like ramen"]


def test_an_erasure_needs_exactly_one_subject_within_ones_grants(acme):
    acme.agent.write("I like sushi")
    limited = acme.key("admin", read=["team:*"], write=["team:*"])

    assert acme.admin.post("/erasures", {"reason": "all"}).status_code == 422
    assert acme.admin.post("/erasures", {"scope": "user:*", "reason": "all"}).status_code == 422
    assert limited.post("/erasures", {"scope": "user:ana", "reason": "asked"}).status_code == 403
    assert limited.post("/erasures", {"names": ["sushi"], "reason": "asked"}).status_code == 403


def test_a_receipt_verifies_with_the_public_key_alone(acme, tmp_path):
    acme.agent.write("I like sushi")
    receipt, path = erase(acme, scope="user:ana")["receipt"], tmp_path / "receipt.json"
    key = from_pem(keys.public_key_pem().encode())

    path.write_text(json.dumps(receipt))
    assert verify_receipt(path, key).startswith("OK")
    path.write_text(json.dumps(receipt | {"counts": {"memories": 2}}))
    with pytest.raises(Tampered):
        verify_receipt(path, key)


def test_deleting_a_tenant_leaves_only_its_chain_and_receipt(acme, other):
    acme.agent.write(f"{POISON} {CANARY}", f"user:{CANARY}", source="web")
    retain(acme, f"My cat is called {CANARY}.")
    acme.member("reviewer", CANARY.lower())
    acme.set_policy(allowed_values=[CANARY])
    other.agent.write("I like ramen")

    erasure = request_tenant_erasure(acme.operator)
    assert acme.agent.get("/status").status_code == 403
    drain()
    assert tables_with(CANARY) == []
    assert not User.objects.exists()
    assert erasure.receipt.statement["counts"] == {"memories": 2}
    assert verify_tenant(acme.tenant.id).last > 5
    assert texts(other) == ["I like ramen"]


def test_an_interrupted_erasure_still_reaches_parents_and_what_was_derived(acme, monkeypatch):
    for text in ("Ana has a cat", "It is grey"):
        acme.agent.write(text)
    merged = merging.merge(acme.operator, list(Memory.objects.order_by("id")), Why("merge"))
    derive(acme, "Someone needs a vet", merged.id)
    monkeypatch.setattr(requests, "_AT_ONCE", 0)
    ok(acme.admin.delete(f"/memories/{merged.id}"))

    kill_at_second_slice(monkeypatch, running)
    with pytest.raises(Killed):
        running.run_erasure(Job.objects.get(kind="erase"))
    drain()

    assert list(Memory.objects.values_list("status", flat=True)) == ["erased"] * 4
    assert not Link.objects.exists()


def test_what_is_derived_after_the_reach_was_worked_out_goes_too(acme):
    source = acme.agent.write(f"{CANARY} has a cat")
    planned = plan(acme.operator, Subject(memory_id=source["id"]))
    derive(acme, "Someone needs a vet", source["id"])

    requests.start(acme.operator, Erasure(tenant=acme.tenant, kind=planned.kind, requested_by="operator"), planned)
    drain()

    assert texts(acme) == []


def test_an_agent_cannot_list_a_scope_whose_erasure_has_begun(acme, monkeypatch):
    monkeypatch.setattr(requests, "_AT_ONCE", 0)
    memory = acme.agent.write("I like sushi")
    ok(acme.admin.post("/erasures", {"scope": "user:ana", "reason": "asked"}))

    assert ok(acme.agent.get("/memories"))["items"] == ok(acme.admin.get("/scope-access"))["items"] == []
    assert acme.agent.get(f"/memories/{memory['id']}").status_code == 404


@pytest.mark.parametrize("model", [Recall, Evidence, Memory])
def test_a_sweep_misses_no_row_of_the_same_moment_and_sorts_no_table(acme, model):
    for number in range(5):
        acme.agent.recall(acme.agent.write(f"Shelf {number}")["text"])
    rows = model.objects.filter(tenant=acme.tenant)
    rows.update(created_at=acme.tenant.created_at)

    with CaptureQueriesContext(connection) as asked:
        swept = [row.id for page in sweep(rows, size=2) for row in page]

    assert swept == sorted(rows.values_list("id", flat=True))
    if connection.vendor == "sqlite":
        steps = connection.cursor().execute(f"EXPLAIN QUERY PLAN {asked[-1]['sql']}").fetchall()
        assert "USE TEMP B-TREE FOR ORDER BY" not in str(steps)


def test_erasing_a_conclusion_spares_the_edited_memory_that_it_was_drawn_from(acme):
    rule = acme.agent.write("Deploys need two approvals", "team:web")
    acme.agent.write("Bo must ask Cy first", "user:bo", links=[{"kind": "derived_from", "memory_id": rule["id"]}])
    edit = acme.agent.write("Deploys need three approvals", "team:web", replaces=rule["id"])
    erase(acme, scope="user:bo")

    assert [acme.reviewer.status_of(each) for each in (rule, edit)] == ["replaced", "active"]


def test_erasure_reaches_what_was_moved_onto_a_text_that_was_there(acme):
    there, original = (acme.agent.write(f"{CANARY} rows", scope) for scope in ("user:ana", "team:web"))
    moved = ok(acme.reviewer.post(f"/memories/{original['id']}/move", {"scope": "user:ana", "reason": "Hers"}))
    assert moved["id"] == there["id"]
    ok(acme.admin.delete(f"/memories/{moved['id']}"))
    drain()

    assert tables_with(CANARY) == []


def test_a_longer_copy_does_not_bring_back_an_erased_episode(acme):
    retain(acme, f"My cat is called {CANARY}.")
    erase(acme, episode_id=str(Episode.objects.get().id))
    retain(acme, f"My cat is called {CANARY}.", "I work as a welder.")

    assert tables_with(CANARY) == []
    assert len(texts(acme)) == 1
