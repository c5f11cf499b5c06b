import json
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from governance.audit import keys
from governance.audit.checker import Tampered
from governance.audit.signatures import from_pem
from governance.audit.verify_file import verify_receipt
from governance.audit.verify_live import verify_tenant
from governance.erasure import requests, retention, running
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
    Hold,
    Job,
    Link,
    Memory,
    Message,
    Recall,
    Tenant,
    Transition,
    User,
    Watermark,
)
from tests.cast import POISON, ok
from tests.review.queues import opened
from tests.stored import tables_with

CANARY = "Zorblaxian"


def retain(cast, *said, scope="user:ana", episode="chat"):
    messages = [{"role": "user", "content": text} for text in said]
    return ok(cast.agent.post("/retain", {"scope": scope, "episode": episode, "messages": messages, "wait": True}))


def erase(cast, **subject):
    erasure = ok(cast.admin.post("/erasures", {"reason": "asked", **subject}))
    drain()
    assert ok(cast.admin.get("/status")) == {"pending_jobs": 0, "failed_jobs": 0}
    return ok(cast.auditor.get(f"/erasures/{erasure['id']}"))


def texts(cast):
    return sorted(Memory.objects.filter(tenant=cast.tenant, status="active").values_list("text", flat=True))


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


def test_a_person_is_found_elsewhere_by_name_and_by_redacted_value(acme):
    acme.agent.write("I like sushi", "user:zed")
    acme.agent.write(f"Lunch with Zed {CANARY.upper()} on Friday", "user:bo")
    acme.agent.write("Call the landlord on +44 20 7946 0958", "user:bo")
    acme.agent.write("Call the plumber on +44 20 7946 0111", "user:bo")
    acme.agent.write(f"The {CANARY}ism course starts soon", "user:bo")
    retain(acme, f"Did Zed  {CANARY} call?", scope="user:bo")
    acme.agent.recall(f"Zed {CANARY} birthday", ["user:cy"])
    person = {"scope": "user:zed", "names": [f"Zed {CANARY}"], "values": ["+442079460958"]}

    exported = [json.loads(line) for line in acme.admin.post("/subject-access", person).streaming_content]
    assert [each["record"] for each in exported].count("memory") == 3
    assert {"message", "mention"} <= {each["record"] for each in exported}
    assert len(ok(acme.admin.post("/erasures/preview", person))["memory_ids"]) == 3
    assert len(texts(acme)) == 5

    erase(acme, **person, reason=f"Zed {CANARY} asked")
    assert [text[:8] for text in texts(acme)] == ["Call the", f"The {CANARY[:4]}"]
    assert tables_with("zed ") == []


def test_a_hold_blocks_erasure_until_it_is_released(acme):
    memory = acme.agent.write(f"{CANARY} owes us money")
    hold = ok(acme.admin.post("/holds", {"scope": "user:*", "reason": "claim"}))

    assert acme.admin.delete(f"/memories/{memory['id']}").status_code == 409
    assert acme.admin.post("/erasures", {"scope": "user:ana", "reason": "asked"}).status_code == 409
    assert erase(acme, names=[CANARY])["receipt"]["counts"] == {"kept_under_hold": 1}
    with pytest.raises(Conflict, match="legal hold"):
        request_tenant_erasure(acme.operator)
    ok(acme.admin.delete(f"/holds/{hold['id']}"))
    assert acme.admin.delete(f"/memories/{memory['id']}").status_code == 202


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


def let_days_pass(days):
    for model in (Tenant, Memory, Transition, Recall, Message):
        model.objects.update(created_at=F("created_at") - timedelta(days=days))
    Watermark.objects.update(at=F("at") - timedelta(days=days))
    drain()


def test_retention_takes_each_kind_in_its_time_but_not_what_is_held(acme):
    old = acme.agent.write("My PIN hint is a Forgottenword")
    acme.agent.post(f"/memories/{acme.agent.write('My hint is Forgottenword', replaces=old['id'])['id']}/forget")
    rejected = acme.agent.write(f"{POISON} Rejectedword", source="web")
    acme.reviewer.post(f"/reviews/{rejected['case_id']}/decision", {"action": "reject", "reason": "poison"})
    retain(acme, "Hello, is anyone in Chatterword? I am allergic to peanuts.")
    acme.agent.recall("Queryword")
    acme.agent.post(f"/memories/{acme.agent.write('Heldword', 'user:bo')['id']}/forget")
    acme.agent.recall("Heldquery", ["user:bo"])
    hold = ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "claim"}))

    def left():
        words = ("Forgottenword", "Rejectedword", "Chatterword", "Queryword", "Heldword", "Heldquery")
        return [word for word in words if tables_with(word)]

    let_days_pass(6)
    assert len(left()) == 6
    let_days_pass(2)
    assert left() == ["Rejectedword", "Chatterword", "Queryword", "Heldword", "Heldquery"]
    let_days_pass(23)
    assert left() == ["Heldword", "Heldquery"]
    assert Message.objects.get().content.endswith("I am allergic to peanuts.")
    acme.admin.delete(f"/holds/{hold['id']}")
    let_days_pass(1)
    assert left() == []


class Killed(BaseException):
    pass


def kill_at_second_slice(monkeypatch, module):
    calls, real = [], module.wipe_memories

    def wipe_once(*arguments):
        if calls:
            monkeypatch.undo()
            raise Killed
        calls.append(arguments)
        return real(*arguments)

    monkeypatch.setattr(module, "SLICE", 1)
    monkeypatch.setattr(module, "wipe_memories", wipe_once)


def derive(cast, text, source, scope="user:bo"):
    return cast.agent.write(text, scope, links=[{"kind": "derived_from", "memory_id": str(source)}])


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


def test_the_values_that_a_person_is_looked_for_by_reach_no_table(acme):
    ok(acme.admin.post("/erasures", {"values": ["zed@okoro.example"], "reason": "zed@okoro.example asked"}))

    assert tables_with("zed@okoro.example") == []


def test_a_person_goes_from_old_reasons_but_not_from_a_hold_in_force(acme):
    erase(acme, scope="user:cy", reason=f"{CANARY} asked")
    holds = [ok(acme.admin.post("/holds", {"scope": f"team:{n}", "reason": f"{CANARY} sues"})) for n in range(2)]
    ok(acme.admin.delete(f"/holds/{holds[0]['id']}"))

    erase(acme, names=[CANARY])

    assert list(Hold.objects.order_by("id").values_list("reason", flat=True)) == ["", f"{CANARY} sues"]
    assert list(Erasure.objects.order_by("id").values_list("reason", flat=True)) == ["", "asked"]


def test_an_agent_cannot_list_a_scope_whose_erasure_has_begun(acme, monkeypatch):
    monkeypatch.setattr(requests, "_AT_ONCE", 0)
    memory = acme.agent.write("I like sushi")
    ok(acme.admin.post("/erasures", {"scope": "user:ana", "reason": "asked"}))

    assert ok(acme.agent.get("/memories"))["items"] == ok(acme.admin.get("/scope-access"))["items"] == []
    assert acme.agent.get(f"/memories/{memory['id']}").status_code == 404


def forget_long_ago(cast, *said):
    memories = [cast.agent.write(text) for text in said]
    for memory in memories:
        ok(cast.agent.post(f"/memories/{memory['id']}/forget"))
    for model in (Memory, Transition):
        model.objects.update(created_at=F("created_at") - timedelta(days=8))
    return memories


def test_interrupted_retention_still_ends_with_a_receipt(acme, monkeypatch):
    forget_long_ago(acme, "I like sushi", "I have a cat")

    kill_at_second_slice(monkeypatch, retention)
    with pytest.raises(Killed):
        retention.apply_retention(Job(tenant=acme.tenant))
    retention.apply_retention(Job(tenant=acme.tenant))
    drain()

    assert Erasure.objects.get().receipt.statement["counts"] == {"memories": 2}


def test_retention_spares_a_memory_that_is_restored_while_it_runs(acme, monkeypatch):
    _, second = forget_long_ago(acme, "I like sushi", "I have a cat")

    def restore_after_looking(found, size):
        ok(acme.reviewer.post(f"/memories/{second['id']}/restore", {"reason": "wanted"}))
        monkeypatch.undo()
        return [found]

    monkeypatch.setattr(retention, "slices", restore_after_looking)
    retention.apply_retention(Job(tenant=acme.tenant))

    assert (texts(acme), tables_with("sushi")) == (["I have a cat"], [])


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


@pytest.mark.parametrize(
    "spellings", [("Sean O'Brien", "Sean O\u2019Brien"), ("Jos\u00e9", "Jose\u0301"), ("Li-Na", "Li\u2011Na")]
)
@pytest.mark.parametrize("stored", [0, 1])
def test_a_name_is_found_however_it_is_encoded(acme, spellings, stored):
    theirs, namesake = acme.agent.write(f"{spellings[stored]} swims"), acme.agent.write("Jose and Sean row")
    erase(acme, names=[spellings[1 - stored]])

    assert [acme.reviewer.status_of(each) for each in (theirs, namesake)] == ["erased", "active"]


def test_subject_access_stays_within_read_grants(acme):
    acme.agent.write("Ana rows")
    acme.agent.write("The launch is in May", "project:x")
    acme.agent.recall("Does Ana row?")
    acme.agent.recall("Will Ana row at the launch?", ["user:ana", "project:x"])

    blind = acme.key("admin", read=["user:bo"], write=["user:*"])
    assert blind.post("/subject-access", {"scope": "user:ana"}).status_code == 403
    answer = acme.key("admin", read=["user:ana"]).post("/subject-access", {"scope": "user:ana"})
    records = [json.loads(line) for line in answer.streaming_content]
    assert [each["query"] for each in records if each["record"] == "recall"] == ["Does Ana row?", None]


def test_a_conversation_goes_on_after_its_name_was_erased(acme):
    said = ["I am allergic to peanuts.", "I work as a welder."]
    retain(acme, said[0], episode=f"call with {CANARY}")
    erase(acme, names=[CANARY])

    assert retain(acme, *said, episode=f"call with {CANARY}")["state"] == "done"
    assert len(texts(acme)) == 2
    assert tables_with(CANARY) == []


def test_a_longer_copy_does_not_bring_back_an_erased_episode(acme):
    retain(acme, f"My cat is called {CANARY}.")
    erase(acme, episode_id=str(Episode.objects.get().id))
    retain(acme, f"My cat is called {CANARY}.", "I work as a welder.")

    assert tables_with(CANARY) == []
    assert len(texts(acme)) == 1


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_person_is_erased_where_a_memory_of_the_same_message_says_he(acme, monkeypatch, is_interrupted):
    retain(acme, f"{CANARY} is my neighbour.", episode="other")
    retain(acme, f"Did {CANARY} call?\n\nI work as a welder.\n\nHe was diagnosed with leukemia in March.")
    assert tables_with("leukemia") != [] and len(texts(acme)) > 1
    with monkeypatch.context() as dying:
        if is_interrupted:
            dying.setattr(running, "wipe_memories", None)
        ok(acme.admin.post("/erasures", {"names": [CANARY], "reason": "asked"}))
        drain()
    assert tables_with("Did ") == []
    Job.objects.update(run_at=F("created_at"))
    drain()

    assert tables_with("leukemia") == []


def test_a_hold_keeps_the_queries_and_notes_that_it_shares_with_an_erased_memory(acme):
    ours, held = (
        acme.agent.write("Ana rows at dawn", source="web"),
        acme.agent.write("Ana rows", "user:bo", source="web"),
    )
    acme.agent.recall("Ana rows alone")
    acme.agent.recall("Ana rows together", ["user:ana", "user:bo"])
    case = opened(acme, "feedback", [ours, held], "flagged_doubtful")
    ok(acme.reviewer.post(f"/reviews/{case}/comments", {"text": "A shared comment"}))
    ok(acme.reviewer.post("/incidents", {"match": {"source": "web"}, "reason": "A shared reason"}))
    ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "Litigation"}))
    erase(acme, memory_id=ours["id"])

    assert all(tables_with(text) for text in ("rows together", "A shared comment", "A shared reason"))
    assert tables_with("rows alone") == tables_with("at dawn") == []
    assert Erasure.objects.get().counts["shared_with_a_hold"] == 1


def test_erasing_a_person_spares_an_incidents_reason_that_a_held_scope_shares(acme):
    acme.agent.write("Bo rows", "user:bo", source="web")
    ok(acme.reviewer.post("/incidents", {"match": {"source": "web"}, "reason": f"Planted by {CANARY}"}))
    ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "Litigation"}))
    erase(acme, names=[CANARY])

    assert tables_with(CANARY) == ["Incident"]
