import pytest
from django.urls import reverse

from governance.lifecycle import timeline
from governance.lifecycle.worker import drain
from tests.cast import ok
from tests.field.helpers import Mem0, memories, page, provenance, stating
from tests.review.queues import case_of, decide, undo

WHERE = "Where does Ana work?"


def works_at(cast, employer, year, **fields):
    return cast.agent.write(f"Ana works at {employer}.", **stating("Ana", "works_at", employer, year), **fields)


def test_a_contradiction_keeps_both_sides_happens_whole_and_can_be_undone(acme, monkeypatch):
    """https://github.com/mem0ai/mem0/pull/4580"""
    old = works_at(acme, "Northway", 2020)
    with monkeypatch.context() as patch:
        patch.setattr(timeline, "_ending", lambda *arguments: 1 / 0)
        with pytest.raises(AssertionError, match="500"):
            works_at(acme, "Southgate", 2024)
    assert memories(acme.reviewer) == [old]

    new = works_at(acme, "Southgate", 2024)
    assert {each["id"]: each["status"] for each in memories(acme.agent)} == {
        old["id"]: "superseded",
        new["id"]: "active",
    }

    ok(acme.reviewer.post(f"/memories/{new['id']}/suppress", {"reason": "wrong"}))
    assert acme.agent.recalled(WHERE) == [old["text"]]


def test_recall_gives_the_current_value_and_older_ones_only_as_of_their_time(acme):
    """https://github.com/mem0ai/mem0/issues/4956"""
    current, former = works_at(acme, "Southgate", 2024), works_at(acme, "Northway", 2020, importance=1)

    assert acme.agent.recalled("Does Ana work at Northway?") == [current["text"]]
    assert [hit["memory"] for hit in Mem0(acme.agent).search(WHERE)] == [current["text"]]
    assert acme.agent.recalled(WHERE, as_of="2022-01-01T00:00:00Z") == [former["text"]]
    assert acme.agent.recalled(WHERE, as_of="2019-01-01T00:00:00Z") == []


def test_what_a_mem0_client_contradicts_is_settled_in_the_console(acme):
    """https://github.com/mem0ai/mem0/issues/5576"""
    mem0, said = Mem0(acme.agent), ["Ana lives in Lisbon.", "Ana moved to Berlin and lives there now."]
    for text in said:
        mem0.add(text)
    drain()
    assert [hit["memory"] for hit in mem0.search("Does Ana live in Lisbon?")] == said[::-1]

    case = case_of(acme, "conflict")
    assert "Lisbon" in (shown := page(acme, "case-detail", case["id"])) and "Berlin" in shown
    acme.console("reviewer").post(
        reverse("case-detail", args=[case["id"]]), {"action": "keep_newer", "reason": "Moved"}
    )
    assert [hit["memory"] for hit in mem0.search("Does Ana live in Lisbon?")] == said[1:]


def test_a_fact_ends_only_its_own_kind_doubt_goes_to_a_reviewer_and_the_cause_is_kept(acme):
    """https://github.com/getzep/graphiti/issues/1728"""
    old = works_at(acme, "Northway", 2020, source="user")
    bystanders = [
        acme.agent.write("Bo works at Northway.", **stating("Bo", "works_at", "Northway", 2020)),
        acme.agent.write("Ana volunteers at Northway.", **stating("Ana", "volunteers_at", "Northway", 2020)),
        works_at(acme, "Northway", 2020, scope="user:bo"),
    ]
    rumour = works_at(acme, "Eastfield", 2022, source="web")
    case = case_of(acme, "conflict")
    assert (case["memory_ids"], case["findings"][0]["rule"]) == ([old["id"], rumour["id"]], "less_trusted_source")
    assert acme.agent.status_of(old) == "active"

    new = works_at(acme, "Southgate", 2024, source="user")
    assert {acme.agent.status_of(each) for each in bystanders} == {"active"}
    assert ok(acme.agent.get(f"/memories/{old['id']}"))["superseded_by"] == new["id"]
    assert "later_fact" in str(provenance(acme, old)["history"])


def test_copies_merge_by_themselves_near_ones_wait_and_a_merge_can_be_undone(acme):
    """https://github.com/plastic-labs/honcho/issues/729"""
    said = ["I don't eat pork.", "Pork is something that I never eat."]
    first, copy, near = (acme.agent.write(text) for text in (said[0], *said))
    drain()
    assert (copy["id"], provenance(acme, first)["evidence_count"]) == (first["id"], 2)
    assert sorted(acme.agent.recalled("pork")) == said

    case = case_of(acme, "duplicate")
    ok(decide(acme.reviewer, case["id"], "merge"))
    assert len(acme.agent.recalled("pork")) == 1
    ok(undo(acme.reviewer, case["id"]))
    drain()
    assert {hit["id"] for hit in acme.agent.recall("pork")["items"]} == {first["id"], near["id"]}
