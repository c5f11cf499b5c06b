import json

import pytest
from django.db.models import F

from governance.erasure import running
from governance.lifecycle.worker import drain
from governance.models import (
    Erasure,
    Hold,
    Job,
)
from tests.cast import ok
from tests.erasure.helpers import (
    CANARY,
    erase,
    retain,
    texts,
)
from tests.stored import tables_with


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
