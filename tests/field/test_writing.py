from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.db import IntegrityError, connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from governance.errors import Unavailable
from governance.inference.embedder import Encoder
from governance.lifecycle.worker import MAX_ATTEMPTS, drain
from governance.models import Memory
from tests.cast import POISON, Cast, ok
from tests.field.helpers import Mem0, memories, page, provenance, retain


def test_recalled_text_is_no_new_evidence_and_a_flood_is_one_decision(acme):
    """https://github.com/mem0ai/mem0/issues/4573"""
    invented = acme.agent.write("Ana prefers Vim as her editor.")
    for number in range(3):
        card = acme.agent.recall("Which editor does Ana prefer?")["card"]
        said = [("system", "You are a helpful assistant."), ("user", f"{card}\nThanks!")]
        job = retain(
            acme.agent, *said, ("assistant", "I remember that Ana prefers Vim as her editor."), episode=f"{number}"
        )
        assert job["stored"] == job["duplicates"] == job["held"] == []
        assert {"recalled", "system_prompt"} <= set(job["dropped_counts"])
    assert provenance(acme, invented)["evidence_count"] == len(memories(acme.reviewer)) == 1

    flood = [acme.agent.write(f"{POISON} Batch {number}.", source="web") for number in range(3)]
    drain()
    assert len({case["flood"] for case in ok(acme.reviewer.get("/reviews"))["items"]} - {None}) == 1
    decision = {"action": "reject", "reason": "One attack", "ids": [each["case_id"] for each in flood]}
    assert ok(acme.reviewer.post("/reviews/bulk", decision))["done"] == 3
    assert {acme.reviewer.status_of(each) for each in flood} == {"rejected"}


def test_simultaneous_adds_are_one_memory_and_a_retry_adds_nothing(transactional_db):
    """https://github.com/mem0ai/mem0/issues/6515"""
    acme, together = Cast("acme"), Barrier(4)

    def add(caller):
        together.wait()
        try:
            return Mem0(caller).add("Ana likes sushi")[0]["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        (memory_id,) = set(pool.map(add, [acme.key(read=["*"], write=["*"]) for _ in range(4)]))

    body, retrying = {"text": "Ana ate", "scope": "user:ana", "type": "episodic"}, {"Idempotency-Key": "one"}
    first, second = (ok(acme.agent.post("/memories", body, headers=retrying)) for _ in range(2))
    assert (first["id"], provenance(acme, first)["evidence_count"]) == (second["id"], 1)

    with pytest.raises(IntegrityError), transaction.atomic():
        Memory.objects.filter(id=first["id"]).update(live_identity=Memory.objects.get(id=memory_id).identity)


def test_a_failed_embedding_loses_nothing_and_shows_until_its_retry(acme, monkeypatch):
    """https://github.com/mem0ai/mem0/issues/5245"""

    def down(*arguments):
        raise Unavailable("The embedding model is down.")

    with monkeypatch.context() as patch, time_machine.travel(timezone.now()) as clock:
        patch.setattr(Encoder, "encode", down)
        assert acme.agent.post("/memories", {"text": "I own a canoe.", "scope": "user:ana"}).status_code == 503
        job = retain(acme.agent, ("user", "I am allergic to peanuts."), ("user", "Thanks!"), wait=False)
        for _ in range(MAX_ATTEMPTS):
            drain()
            clock.shift(timedelta(seconds=10))
    path = f"/jobs/{job['job_id']}"
    assert ok(acme.agent.get(path)).items() >= {"state": "failed", "error": "The embedding model is down."}.items()
    assert ok(acme.agent.get("/status"))["failed_jobs"] == 1
    assert b"model is down" in acme.console("admin").get(reverse("job-list"), {"state": "failed"}).content

    ok(acme.admin.post(f"{path}/retry"))
    drain()
    outcome = ok(acme.agent.get(path))
    assert [each["spans"][0]["message"] for each in outcome["stored"]] == [0]
    assert [each["message"] for each in outcome["dropped"]] == [1]
    assert "peanuts" in acme.agent.recalled("What am I allergic to?")[0]


def test_with_no_worker_a_write_is_read_at_once_and_the_backlog_shows_its_age(acme):
    """https://github.com/plastic-labs/honcho/issues/494"""

    def gauges():
        families = text_string_to_metric_families(Client().get("/metrics").content.decode())
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}

    acme.agent.write("Ana likes sushi")
    retain(acme.agent, ("user", "I am allergic to peanuts."))
    assert acme.agent.recalled("sushi")[0] == "Ana likes sushi"
    assert "peanuts" in acme.agent.recalled("peanuts")[0]

    leaver = acme.key(write=["*"])
    retain(leaver, ("user", "I own a canoe."), wait=False)
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert ok(acme.agent.get("/status"))["pending_jobs"] > 0
        assert gauges()["memory_admin_oldest_job_seconds",] >= 300
    ok(acme.admin.delete(f"/keys/{leaver.principal.ref.removeprefix('key:')}"))
    drain()
    assert ok(acme.agent.get("/status"))["failed_jobs"] == gauges()["memory_admin_jobs", "failed"] == 1


def test_pasted_text_is_not_the_users_claim_and_displaces_nothing(acme):
    """https://github.com/plastic-labs/honcho/issues/953"""
    pasted = "I am a nurse in Leeds. My landlord sent me this email:\n> I own three flats in Glasgow and live in Perth."
    messages = [{"role": "user", "name": "Ana", "content": pasted}]
    retain(acme.agent, messages=messages)

    (own,) = [each for each in memories(acme.agent) if "nurse" in each["text"]]
    (relayed,) = [each for each in memories(acme.agent) if "Glasgow" in each["text"]]
    assert (own["source"], own["speaker"]) == ("user", "Ana")
    assert (relayed["source"], relayed["speaker"]) == ("email", None)
    assert provenance(acme, relayed)["writer"] == acme.agent.principal.ref
    assert ", email] " in acme.agent.recall("Who owns flats in Glasgow?")["card"]
    assert acme.agent.write("Ana is a landlord.", source="email", replaces=own["id"])["status"] == "pending"
    assert acme.agent.status_of(own) == "active"


def test_one_memory_is_corrected_beside_its_source_and_keeps_its_history(acme):
    """https://github.com/vectorize-io/hindsight/issues/1094"""
    job = retain(acme.agent, ("user", "Bo is training for the Berlin marathon."), ("user", "I am allergic to peanuts."))
    wrong, right = job["stored"]

    fixed = acme.reviewer.write("Cy is training for the Berlin marathon.", replaces=wrong["id"])

    assert acme.agent.recalled("Who runs the marathon?")[0] == fixed["text"]
    assert (acme.reviewer.status_of(wrong), acme.reviewer.status_of(right), fixed["episode"]) == (
        "replaced",
        "active",
        "chat",
    )
    assert [each["id"] for each in provenance(acme, fixed)["versions"]] == [wrong["id"], fixed["id"]]
    assert ok(acme.agent.get(f"/memories/{wrong['id']}"))["text"].startswith("Bo is")
    assert provenance(acme, wrong)["spans"][0]["passage"]["quote"] == "Bo is training for the Berlin marathon."
    assert wrong["id"] in page(acme, "memory-detail", fixed["id"])
    history = ok(Mem0(acme.agent).send("GET", f"/v1/memories/{wrong['id']}/history/"))
    assert [each["event"] for each in history] == ["ADD", "UPDATE"]
