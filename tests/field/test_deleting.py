import pytest

from governance.erasure import requests
from governance.lifecycle.worker import drain
from governance.models import Embedding, Memory
from tests.cast import ok
from tests.field.helpers import ANA, Mem0, memories, page, provenance, retain, stating, while_models_run
from tests.review.queues import decide, opened
from tests.stored import tables_with

QUOKKA = "Ana keeps a quokka in her garden."


def erase(cast, **subject):
    return ok(cast.admin.post("/erasures", {"reason": "Asked", **subject}))


def test_delete_all_takes_every_match_counts_them_and_leaves_none(acme):
    """https://github.com/mem0ai/mem0/issues/6627"""
    mem0 = Mem0(acme.agent)
    ok(acme.agent.post("/memories/batch", {"items": [{"text": f"Shelf {n}", "scope": "user:ana"} for n in range(101)]}))
    for year, town in [(2020, "Lisbon"), (2024, "Porto")]:
        acme.agent.write(f"Ana lives in {town}.", **stating("Ana", "lives_in", town, year))
    acme.agent.write("Ana is away.", observed_at="2020-01-01T00:00:00Z", valid_to="2022-01-01T00:00:00Z")

    assert ok(mem0.send("DELETE", "/v1/memories/", **ANA))["count"] == 104

    assert mem0.listed(show_expired=True)["count"] == 0
    assert memories(acme.agent) == acme.agent.recalled("Where is Ana?", as_of="2021-01-01T00:00:00Z") == []


def test_a_bulk_delete_names_its_scope_can_be_previewed_and_spares_the_rest(acme, other):
    """https://github.com/mem0ai/mem0/issues/3746"""
    for scope in ("user:bo", "user:cy", "user:anabel", "agent:ana"):
        acme.agent.write(QUOKKA, scope)
    other.agent.write(QUOKKA)
    doomed, mem0 = acme.agent.write(QUOKKA), Mem0(acme.agent)
    before = memories(acme.reviewer), memories(other.reviewer)

    for unscoped in ({}, {"user_id": "*"}, {"userid": "ana"}):
        assert mem0.send("DELETE", "/v1/memories/", **unscoped).status_code in (400, 422)
    for unscoped in ({}, {"scope": "*"}, {"scope": "user:*"}):
        assert acme.admin.post("/erasures", {"reason": "Asked", **unscoped}).status_code == 422
    assert acme.admin.post("/incidents", {"match": {}, "reason": "All"}).status_code == 422
    assert ok(acme.admin.post("/erasures/preview", {"scope": "user:ana"}))["memory_ids"] == [doomed["id"]]
    assert (memories(acme.reviewer), memories(other.reviewer)) == before

    assert ok(mem0.send("DELETE", "/v1/memories/", **ANA))["count"] == 1
    erase(acme, scope="user:ana")
    drain()
    assert (memories(acme.reviewer, status="active"), memories(other.reviewer)) == (before[0][1:], before[1])


@pytest.mark.parametrize("action", ["forget", "suppress", "erase"])
def test_a_withdrawn_memory_leaves_every_read_path_at_once(acme, action):
    """https://github.com/mem0ai/mem0/issues/3695"""
    agent, mem0 = acme.agent, Mem0(acme.agent)
    fact = {"subject": "Ana", "predicate": "keeps", "object": "quokka"}
    memory = agent.write(QUOKKA, episode="chat", facts=[fact], observed_at="2020-01-01T00:00:00Z")
    linked = agent.write("The garden has a fence.", episode="chat", links=[{"memory_id": memory["id"]}])
    path, asking = f"/memories/{memory['id']}", {"scopes": ["user:ana"]}

    def paths_that_show_it():
        answers = [
            agent.post("/recall", asking | {"query": "quokka"}),
            agent.post("/recall", asking | {"query": "quokka", "as_of": "2021-01-01T00:00:00Z"}),
            agent.post("/recall", asking | {"query": linked["text"]}),
            agent.post("/context", asking | {"episode": "chat"}),
            agent.get("/memories"),
            agent.get(path),
            agent.get(f"{path}/provenance"),
            mem0.send("POST", "/v3/memories/search/", {"query": "quokka", "filters": ANA}),
            mem0.send("POST", "/v3/memories/", {"filters": ANA, "show_expired": True}),
            mem0.send("GET", f"/v1{path}/"),
            mem0.send("GET", f"/v1{path}/history/"),
        ]
        return [b"quokka" in answer.content for answer in answers]

    assert all(paths_that_show_it())
    ok(acme.admin.delete(path) if action == "erase" else acme.admin.post(f"{path}/{action}", {"reason": "Asked"}))
    assert not any(paths_that_show_it())
    assert memory["id"] not in str(memories(agent))


def test_erasing_an_episode_takes_what_was_derived_from_it(acme):
    """https://github.com/getzep/graphiti/issues/1837"""
    job = retain(acme.agent, ("user", "I keep a quokka in my garden."))
    (source,), bystander = job["stored"], acme.agent.write("Ana has a garden.")
    summary = acme.agent.write(
        "The neighbourhood has one quokka.", "user:bo", links=[{"kind": "derived_from", "memory_id": source["id"]}]
    )
    twin = acme.agent.write("There is a quokka in the neighbourhood.", "user:bo")
    ok(decide(acme.reviewer, opened(acme, "duplicate", [summary, twin], "judged_duplicate"), "merge"))
    assert [each["id"] for each in provenance(acme, source)["derived"]] == [summary["id"]]

    erase(acme, episode_id=job["episode_id"])
    drain()

    assert acme.agent.recalled("quokka", ["user:ana", "user:bo"]) == []
    assert [each["id"] for each in memories(acme.agent)] == [bystander["id"]]
    assert "quokka" not in page(acme, "entity-list").lower() + page(acme, "fact-list").lower()


def test_one_message_or_one_passage_is_erased_and_the_conversation_stays(acme):
    """https://github.com/plastic-labs/honcho/issues/956"""
    said = ["I keep a quokka in my garden.", "I am allergic to peanuts.\n\nMy brother Bo plays the theremin."]
    job = retain(acme.agent, *[("user", text) for text in said])
    first, _ = ok(acme.admin.post("/erasures/preview", {"episode_id": job["episode_id"]}))["message_ids"]
    (passage,) = [each for each in memories(acme.agent) if "theremin" in each["text"]]

    erase(acme, message_id=first)
    erase(acme, memory_id=passage["id"])
    drain()

    assert tables_with("quokka") == tables_with("theremin") == []
    assert "I am allergic to peanuts." in page(acme, "episode-detail", job["episode_id"])
    assert "peanuts" in acme.agent.recalled("allergies")[0]


def test_revoking_a_conversation_lists_and_withdraws_all_that_came_of_it(acme):
    """https://github.com/plastic-labs/honcho/issues/997"""
    (source,) = retain(acme.agent, ("user", "I keep a quokka in my garden."))["stored"]
    conclusion = acme.agent.write("Ana likes marsupials.", links=[{"kind": "derived_from", "memory_id": source["id"]}])
    shown = acme.agent.recall("marsupials", actor={"agent": "concierge"})
    bystander = acme.agent.write("Ana likes sushi.", episode="another")

    incident = ok(acme.reviewer.post("/incidents", {"match": {"episode": "chat"}, "reason": "Deleted at its source"}))

    assert incident["memory_ids"] == [source["id"], conclusion["id"]]
    assert (incident["derived_ids"], incident["recall_ids"]) == ([conclusion["id"]], [shown["recall_id"]])
    assert "concierge" in str(ok(acme.reviewer.get(f"/incidents/{incident['id']}"))["audience"])
    assert memories(acme.agent) == [bystander]


def test_an_erasure_ends_by_probing_for_what_is_left(acme):
    """https://github.com/topoteretes/cognee/issues/3526"""
    memory = acme.agent.write(QUOKKA, facts=[{"subject": "Ana", "predicate": "keeps", "object": "quokka"}])
    assert acme.agent.recalled("quokka") == [QUOKKA]  # which also fills this process's index
    straggler = Embedding.objects.get()

    erasure = erase(acme, memory_id=memory["id"])
    straggler.save(force_insert=True)
    drain()

    assert ok(acme.admin.get(f"/erasures/{erasure['id']}"))["receipt"]["left_after_probe"] == 0
    assert not Embedding.objects.exists()
    assert tables_with("quokka") == acme.agent.recalled("quokka") == []


@pytest.mark.parametrize("at_once", [100, 0], ids=["small", "too large to wipe in the request"])
def test_extraction_that_races_an_erasure_leaves_no_orphan(acme, monkeypatch, at_once):
    """https://github.com/vectorize-io/hindsight/issues/3294"""
    monkeypatch.setattr(requests, "_AT_ONCE", at_once)
    while_models_run(monkeypatch, lambda: erase(acme, scope="user:ana"))

    job = retain(acme.agent, ("user", "I keep a quokka in my garden."))
    drain()

    assert (job["state"], job["erased"], job["stored"]) == ("done", True, [])
    assert tables_with("quokka") == []


@pytest.mark.parametrize("at_once", [100, 0], ids=["small", "too large to wipe in the request"])
def test_a_merge_that_races_an_erasure_leaves_no_orphan(acme, monkeypatch, at_once):
    monkeypatch.setattr(requests, "_AT_ONCE", at_once)
    acme.agent.write("I don't keep a quokka.")
    acme.agent.write("I do not keep a quokka")
    while_models_run(monkeypatch, lambda: erase(acme, scope="user:ana"))

    drain()

    assert list(Memory.objects.values_list("status", flat=True)) == ["erased"] * 2


@pytest.mark.parametrize("action", ["suppress", "erase"])
def test_a_derived_write_is_refused_if_its_source_went_while_it_was_prepared(acme, monkeypatch, action):
    source = acme.agent.write(QUOKKA)
    path = f"/memories/{source['id']}"
    withdrawals = {
        "erase": lambda: ok(acme.admin.delete(path)),
        "suppress": lambda: ok(acme.admin.post(f"{path}/suppress", {"reason": "wrong"})),
    }
    while_models_run(monkeypatch, withdrawals[action])

    links = [{"kind": "derived_from", "memory_id": source["id"]}]
    refused = acme.agent.post("/memories", {"text": "Ana likes quokkas.", "scope": "user:bo", "links": links})

    assert (refused.status_code, memories(acme.agent)) == (409, [])
