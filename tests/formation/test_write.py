import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from governance.errors import Unavailable
from governance.formation import admission
from governance.formation.inputs import Write
from governance.formation.write import write_memories
from governance.inference.names import DEFAULT_MODEL
from governance.inference.vectors import embed
from governance.models import AuditEvent, Evidence, Memory, ReviewCase, Tenant
from tests.cast import CARD, POISON, Cast, ok
from tests.field.helpers import while_models_run


@pytest.mark.parametrize("kind", ["episodic", "semantic", "procedural", "working"])
def test_each_type_is_stored_and_recalled(acme, kind):
    memory = acme.agent.write("The invoice run starts at midnight", type=kind)

    assert (memory["type"], memory["status"]) == (kind, "active")
    assert (memory["valid_to"] is not None) == (kind == "working")
    assert acme.agent.recalled("When does the invoice run start?", types=[kind]) == [memory["text"]]


def test_every_field_is_redacted(acme):
    facts = [{"subject": f"card {CARD}", "predicate": "is", "object": CARD}]
    memory = acme.agent.write(
        f"My card is {CARD}",
        tags=[CARD],
        metadata={"notes": [{"card": CARD}]},
        facts=facts,
        speaker=CARD,
        episode=CARD,
        actor={"end_user": CARD, "purpose": CARD},
    )

    assert "1111" + " 1111" not in str(memory) + str(list(Evidence.objects.values()))
    assert {each["field"] for each in memory["redactions"]} == {"text", "tags", "metadata", "facts", "speaker"}


def test_a_repeat_is_one_memory_with_more_evidence(acme):
    first = acme.agent.post("/memories", {"text": "I like sushi", "scope": "user:ana", "tags": ["food"]})
    again = acme.agent.post("/memories", {"text": " I like  sushi\n", "scope": "user:ana", "tags": ["taste"]})

    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["id"] == first.json()["id"]
    assert Evidence.objects.count() == 2
    assert acme.agent.recalled("sushi", tags=["food", "taste"]) == ["I like sushi"]


def test_texts_that_differ_only_in_a_redacted_value_are_two_memories(acme):
    assert acme.agent.write(f"Use {CARD}")["id"] != acme.agent.write("Use 5555 5555 5555 4444")["id"]


def test_the_same_event_at_another_time_is_another_memory(acme):
    ids = [
        acme.agent.write("Went for a run", type="episodic", observed_at=f"2026-03-0{day}T08:00:00Z")["id"]
        for day in (1, 2, 1)
    ]

    assert ids[0] == ids[2] != ids[1]


def test_repeating_a_text_does_not_reveal_what_is_stored_with_it(acme):
    acme.agent.write("I like sushi", metadata={"private": "note"})

    assert acme.key(write=["user:ana"]).write("I like sushi")["metadata"] == {}


def test_a_repeat_cannot_smuggle_in_what_the_screen_would_hold(acme):
    acme.agent.write("I like sushi")
    acme.agent.write("I like sushi", metadata={"note": POISON})

    assert acme.agent.recall("sushi")["items"][0]["metadata"] == {}


def test_a_repeat_of_a_held_text_changes_nothing(acme):
    held = acme.agent.write(POISON, source="web")
    again = acme.agent.write(POISON, source="user")

    assert (again["id"], again["status"], again["case_id"]) == (held["id"], "quarantined", held["case_id"])
    assert ReviewCase.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_simultaneous_repeats_make_one_memory():
    principal, created = Cast("racing").agent.principal, []
    together = threading.Barrier(6)

    def write():
        together.wait()
        created.append(write_memories(principal, [Write(text="I like sushi", scope="user:ana")])[0].created)
        connection.close()

    threads = [threading.Thread(target=write) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert sorted(created) == [False] * 5 + [True]
    assert (Memory.objects.count(), Evidence.objects.count()) == (1, 6)


def test_a_batch_is_answered_in_order_with_its_own_repeats_merged(acme):
    texts = ["One apple", "Two pears", "One apple", POISON]
    items = ok(acme.agent.post("/memories/batch", {"items": [{"text": t, "scope": "user:ana"} for t in texts]}))[
        "items"
    ]

    assert [each["text"] for each in items] == texts
    assert items[0]["id"] == items[2]["id"]
    assert items[3]["status"] == "quarantined"


def test_a_batch_with_one_refused_item_stores_nothing(acme):
    items = [{"text": "One apple", "scope": "user:ana"}, {"text": "Two pears", "scope": "user:bo"}]

    assert acme.key(write=["user:ana"]).post("/memories/batch", {"items": items}).status_code == 403
    assert not Memory.objects.exists()


def test_a_retry_with_the_same_idempotency_key_stores_nothing_more(acme):
    body, headers = {"text": "Went for a run", "scope": "user:ana", "type": "episodic"}, {"Idempotency-Key": "k1"}
    first, retry = (acme.agent.post("/memories", body, headers=headers) for _ in range(2))

    assert (retry.status_code, retry.json()) == (201, first.json())
    assert Evidence.objects.count() == 1
    assert acme.agent.post("/memories", body | {"text": "Swam"}, headers=headers).status_code == 409


def test_an_edit_is_a_new_version_of_the_same_lineage(acme):
    old = acme.agent.write("Standup is at nine")
    body, headers = {"text": "Standup is at ten", "scope": "user:ana", "replaces": old["id"]}, {"Idempotency-Key": "e"}
    new = ok(acme.agent.post("/memories", body, headers=headers))

    assert new["lineage"] == old["lineage"] != new["id"]
    assert acme.agent.status_of(old) == "replaced"
    assert acme.agent.recalled("When is standup?") == ["Standup is at ten"]
    assert ok(acme.agent.post("/memories", body, headers=headers))["id"] == new["id"]
    assert acme.agent.post("/memories", body | {"text": "Standup is at noon"}).status_code == 409


def test_an_edit_of_the_tags_alone_is_a_version_too(acme):
    old = acme.agent.write("Standup is at nine", tags=["a"])
    new = acme.agent.write("Standup is at nine", tags=["b"], replaces=old["id"])

    assert (new["tags"], new["replaces"]) == (["b"], old["id"])
    assert acme.agent.write("Standup is at nine")["id"] == new["id"]


@pytest.mark.parametrize(("text", "status"), [(POISON, "quarantined"), ("Standup is at ten", "pending")])
def test_an_untrusted_edit_leaves_the_original_in_force(acme, text, status):
    old = acme.agent.write("Standup is at nine", source="user")

    assert acme.agent.write(text, source="web", replaces=old["id"])["status"] == status
    assert acme.agent.recalled("When is standup?") == ["Standup is at nine"]


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"scope": "org"}, "scope_needs_approval"),
        ({"scope": "team:ops", "type": "working"}, "working_in_shared_scope"),
        ({"scope": "project:shop", "text": "I am allergic to peanuts", "source": "user"}, "personal_in_shared_scope"),
    ],
)
def test_policy_sends_some_writes_for_approval(acme, fields, rule):
    memory = acme.agent.write(**{"text": "Invoices are due in thirty days"} | fields)
    case = ReviewCase.objects.get(id=memory["case_id"])

    assert (memory["status"], case.queue, case.findings) == ("pending", "approval", [{"rule": rule}])


@pytest.mark.parametrize(
    "fields",
    [
        {"tags": [POISON]},
        {"metadata": {"a": [{"b": POISON}]}},
        {"metadata": {POISON: 1}},
        {"speaker": POISON},
        {"episode": POISON},
        {"facts": [{"subject": "Note", "predicate": "says", "object": POISON}]},
    ],
)
def test_the_screen_reads_every_field(acme, fields):
    assert acme.agent.write("The tent weighs two kilos", source="web", **fields)["status"] == "quarantined"


def test_a_key_cannot_claim_more_trust_than_its_cap(acme):
    assert acme.key(write=["*"], max_source="tool").write("The tent is green", source="user")["source"] == "tool"


def test_a_failing_screen_stores_nothing(acme, monkeypatch):
    def broken(*arguments, **options):
        raise Unavailable("The screen is down.")

    monkeypatch.setattr(admission, "screen", broken)

    assert acme.agent.post("/memories", {"text": "I like sushi", "scope": "user:ana"}).status_code == 503
    assert not Memory.objects.exists()


def test_a_write_in_flight_when_the_embedding_model_changes_is_recalled_at_once(acme, monkeypatch):
    for module in ("formation.drafts", "recall.search"):
        monkeypatch.setattr(f"governance.{module}.embed", lambda model, texts: embed(DEFAULT_MODEL, texts))
    while_models_run(monkeypatch, lambda: Tenant.objects.update(embedding_model="another"))

    acme.agent.write("I like sushi")

    assert acme.agent.recalled("sushi") == ["I like sushi"]


def test_the_quota_refuses_new_memories_but_not_repeats(acme):
    acme.set_policy(max_memories=1)
    acme.agent.write("One apple")
    acme.agent.write("One apple")
    refused = acme.agent.post("/memories", {"text": "Two pears", "scope": "user:ana"})

    assert refused.status_code == 403
    assert "quota of 1" in refused.json()["detail"]


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": ""}, "text"),
        ({"text": " \n"}, "blank"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "a" * 32_001}, "32000"),
        ({"text": 5}, "text"),
        ({"scope": "person:ana"}, "KIND:ID"),
        ({"scope": "user:*"}, "no *"),
        ({"type": "dream"}, "type"),
        ({"user_id": "ana"}, "user_id: unknown field"),
        ({"importance": 7}, "importance"),
        ({"observed_at": (timezone.now() + timedelta(days=1)).isoformat()}, "future"),
        ({"observed_at": "0001-01-01T00:00:00+05:00"}, "years"),
        ({"valid_from": "2026-02-01T00:00:00Z", "valid_to": "2026-01-01T00:00:00Z"}, "valid_to"),
        ({"metadata": nested(17)}, "16 levels"),
        ({"metadata": {"a": "b" * 33_000}}, "32768 bytes"),
        ({"facts": [{"subject": "Ana"}]}, "facts.0.predicate"),
    ],
)
def test_bad_input_is_refused_by_name_and_stores_nothing(acme, fields, cause):
    response = acme.agent.post("/memories", {"text": "I like sushi", "scope": "user:ana"} | fields)

    assert (response.status_code, response["Content-Type"]) == (422, "application/problem+json")
    assert cause in response.json()["detail"]
    assert not Memory.objects.exists()
    assert not AuditEvent.objects.filter(action__startswith="memory").exists()


def test_oversized_requests_are_refused(acme):
    too_many = acme.agent.post("/memories/batch", {"items": [{"text": "a", "scope": "org"}] * 1001})
    too_big = acme.agent.post("/memories", {"text": "a" * 21 * 2**20, "scope": "org"})

    assert (too_many.status_code, too_big.status_code) == (422, 413)
    assert "1000" in too_many.json()["detail"]
