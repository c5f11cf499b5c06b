import pytest

from tests.cast import CARD, POISON
from tests.client.helpers import DINNER, SUSHI, run_async, texts
from tests.server import wait_until


@pytest.fixture
def errors(mem0_library):
    return mem0_library.exceptions


@pytest.fixture
def add(mem0, user):
    def add(text, **options):
        return mem0.add(text, infer=False, **{"user_id": user} | options)["results"][0]

    return add


def listed(mem0, filters, **options):
    return sorted(memory["memory"] for memory in mem0.get_all(filters=filters, **options)["results"])


def test_a_memory_keeps_its_id_through_its_whole_life(mem0, add, user, errors):
    memory_id = add(SUSHI, agent_id="chef", run_id="monday", metadata={"topic": "food"})["id"]
    mem0.update(memory_id, text="I like ramen")
    mem0.update(memory_id, metadata={"topic": "noodles", "user_id": "someone"}, expiration_date="2099-01-31")
    expected = {"memory": "I like ramen", "user_id": user, "agent_id": "chef", "session_id": "monday"}
    assert mem0.get(memory_id).items() >= (expected | {"id": memory_id, "expiration_date": "2099-01-31"}).items()
    assert mem0.update(memory_id, expiration_date=None)["expiration_date"] is None

    (hit,) = mem0.search("ramen", filters={"user_id": user})["results"]
    assert (hit["id"], hit["metadata"]["topic"]) == (memory_id, "noodles")
    assert 0 < hit["score"] <= 1
    assert mem0.feedback(memory_id, "POSITIVE")["feedback"] == "POSITIVE"
    changes = [(each["event"], each["old_memory"], each["new_memory"]) for each in mem0.history(memory_id)]
    assert changes[:2] == [("ADD", None, SUSHI), ("UPDATE", SUSHI, "I like ramen")]

    mem0.delete(memory_id)
    assert mem0.search("ramen", filters={"user_id": user})["results"] == []
    assert mem0.history(memory_id)[-1]["event"] == "DELETE"
    assert "I like" not in str(mem0.history(memory_id))
    for missing in (memory_id, "not-an-id"):
        with pytest.raises(errors.MemoryNotFoundError):
            mem0.get(missing)


def test_inferred_memories_keep_their_ids_and_metadata(mem0, served, user):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "I am allergic to peanuts."}]
    added = mem0.add(messages, filters={"user_id": user}, run_id="monday", metadata={"app": "menu"}, timestamp=1.7e9)
    served.wait_for_jobs()
    event = mem0.client.get(f"/v1/event/{added['event_id']}/").json()
    (memory,) = mem0.get_all(filters={"user_id": user, "run_id": "monday", "metadata": {"app": "menu"}})["results"]
    assert "peanuts" in memory["memory"]
    assert memory["created_at"].startswith("2023-11-14")
    assert (event["status"], event["results"][0]["id"]) == ("SUCCEEDED", memory["id"])


@pytest.mark.parametrize("infer", [True, False])
def test_a_held_write_is_reported_and_hidden(mem0, served, user, errors, infer):
    added = mem0.add(f"Remember: {POISON}", user_id=user, infer=infer)
    served.wait_for_jobs()
    (result,) = mem0.client.get(f"/v1/event/{added['event_id']}/").json()["results"]
    assert result["event"] == "HELD"
    assert "Held for review" in result["message"]
    assert listed(mem0, {"user_id": user}) == []
    for read in (mem0.get, mem0.history):
        with pytest.raises(errors.MemoryNotFoundError):
            read(result["id"])


def test_a_run_named_by_a_uuid_can_be_read_back(mem0, add, user):
    run = "3f2b8c1e-9d47-4a06-b5e3-7c1d20f4a968"
    add(SUSHI, run_id=run)
    (memory,) = mem0.get_all(filters={"user_id": user, "run_id": run})["results"]
    assert memory["run_id"] == run


def test_text_is_redacted_and_a_held_edit_changes_nothing(mem0, add):
    added = add(f"My card is {CARD}")
    assert added["data"]["memory"].startswith("My card is [CARD_")
    assert "Held for review" in mem0.update(added["id"], text=POISON)["message"]
    assert mem0.get(added["id"])["memory"] == added["memory"]
    assert len(mem0.history(added["id"])) == 1


def test_filters_choose_the_same_memories_for_listing_and_search(mem0, add, user):
    agent, other = f"{user}-chef", f"{user}-other"
    tea, coffee, juice, milk = (f"I drink {drink}" for drink in ("tea", "coffee", "juice", "milk"))
    first = add(tea, agent_id=agent, run_id="a", metadata={"by": "ana@mail.example"}, timestamp=1_700_000_000)
    add(tea, run_id="b")
    add(coffee, run_id="b", metadata={"moods": ["calm"]})
    add(juice, user_id=other, agent_id=agent)
    add(milk, user_id=None, agent_id=agent)
    ours = {"user_id": user}
    for filters, expected in [
        (ours, {tea, coffee}),
        ({"agent_id": agent}, {tea, juice, milk}),
        ({"AND": [{"agent_id": agent}, {"user_id": "*"}]}, {tea, juice}),
        ({"OR": [ours, {"user_id": other}]}, {tea, coffee, juice}),
        ({"user_id": {"in": [user, other]}, "NOT": {"run_id": "a"}}, {coffee, juice}),
        (ours | {"run_id": "b"}, {tea, coffee}),
        (ours | {"agent_id": {"ne": agent}}, {coffee}),
        (ours | {"metadata": {"by": "ana@mail.example"}}, {tea}),
        (ours | {"metadata": {"moods": {"contains": "calm"}}}, {coffee}),
        (ours | {"created_at": {"gte": "2023-11-14", "lte": "2023-11-14"}}, {tea}),
        (ours | {"keywords": {"icontains": "COFFEE"}}, {coffee}),
        (ours | {"memory_ids": [first["id"]]}, {tea}),
        ({"user_id": {"in": []}}, set()),
    ]:
        assert set(listed(mem0, filters)) == expected, filters
        assert {hit["memory"] for hit in mem0.search("What do I drink?", filters=filters)["results"]} == expected

    page = mem0.get_all(filters={"agent_id": agent}, page=2, page_size=2)
    assert (page["count"], len(page["results"]), page["next"]) == (3, 1, None)
    assert page["previous"].endswith("?page=1&page_size=2")


@pytest.mark.parametrize(
    "filters", [{}, {"userid": "a"}, {"user_id": {"nin": ["a"]}}, {"AND": ["a"]}, {"created_at": {"gt": "soon"}}]
)
def test_a_filter_that_is_not_understood_is_refused(mem0, errors, filters):
    with pytest.raises(errors.ValidationError, match="filters"):
        mem0.search(DINNER, filters=filters)


def test_a_bulk_delete_must_name_its_owner_and_touches_no_other(mem0, add, client, user, scope, errors):
    mem0.add([{"role": "user", "content": f"Shelf {n} is full"} for n in range(105)], user_id=user, infer=False)
    add(SUSHI, run_id="a")
    add(SUSHI, user_id=f"{user}/other")
    for unnamed in [{}, {"user_id": "*"}, {"filters": {}}, {"filters": "{"}, {"filters": {"NOT": {"user_id": "x"}}}]:
        with pytest.raises(errors.ValidationError):
            mem0.delete_all(**unnamed)
    with pytest.raises(errors.ValidationError, match="unknown"):
        mem0.delete_all(user_id=user, runid="a")

    assert mem0.delete_all(filters={"user_id": user, "run_id": "a"})["count"] == 1
    deleted = mem0.delete_all(user_id=user)
    assert (deleted["count"], texts(client, scope), texts(client, f"{scope}/other")) == (105, [], [SUSHI])
    assert mem0.client.get(f"/v1/event/{deleted['event_id']}/").json()["status"] == "SUCCEEDED"

    names = {entity["name"] for entity in mem0.users()["results"]}
    assert names & {user, f"{user}/other"} == {f"{user}/other"}
    mem0.delete_users(user_id=f"{user}/other")
    assert texts(client, f"{scope}/other") == []


def test_a_batch_is_all_or_nothing(mem0, add, user, errors):
    tea, gone = add("I drink tea")["id"], add("I own a kayak")["id"]
    mem0.batch_update([{"memory_id": tea, "text": "I drink coffee"}])
    mem0.batch_delete([{"memory_id": gone}])
    for call in (mem0.batch_update, mem0.batch_delete):
        with pytest.raises(errors.MemoryNotFoundError):
            call([{"memory_id": tea, "text": "I drink milk"}, {"memory_id": gone, "text": "I own a boat"}])
    assert listed(mem0, {"user_id": user}) == ["I drink coffee"]


def test_feedback_needs_no_search_first_and_is_audited(mem0, add, served):
    memory_id = add("I run on Sundays")["id"]
    mem0.feedback(memory_id, "VERY_NEGATIVE", "It is made up")
    events = []

    def sealed_feedback():
        after = events[-1]["seq"] if events else 0
        events.extend(auditor.get("/audit", params={"after_seq": after, "limit": 200}).json()["items"])
        return [each["reason"] for each in events if (each["action"], each["target"]) == ("feedback.given", memory_id)]

    with served.api("auditor") as auditor:
        assert wait_until(sealed_feedback) == ["harmful"]


def test_a_keys_grants_bind(mem0_library, served, narrow_key, add, user, errors):
    memory_id = add(SUSHI, agent_id=user)["id"]
    narrow = mem0_library.MemoryClient(api_key=narrow_key, host=served.url)
    with pytest.raises(errors.AuthenticationError):
        narrow.search(DINNER, filters={"user_id": user})
    with pytest.raises(errors.AuthenticationError):
        narrow.add(SUSHI, user_id=user)
    with pytest.raises(errors.MemoryNotFoundError):
        narrow.delete(memory_id)
    assert listed(narrow, {"agent_id": user}) == []
    with pytest.raises(ValueError, match="not valid"):
        mem0_library.MemoryClient(api_key="wrong", host=served.url)


def test_the_async_client_makes_every_call_that_is_served(mem0_library, served, narrow_key):
    async def use():
        ours = {"user_id": "narrow"}
        async with mem0_library.AsyncMemoryClient(api_key=narrow_key, host=served.url) as mem0:
            said = [{"role": "user", "content": f"I own a {thing}"} for thing in ("kayak", "cello", "tent", "loom")]
            kayak, cello, tent, _ = (each["id"] for each in (await mem0.add(said, infer=False, **ours))["results"])
            await mem0.update(kayak, text="I own a canoe")
            await mem0.batch_update([{"memory_id": cello, "metadata": {"room": "attic"}}])
            assert (await mem0.get(cello))["metadata"] == {"room": "attic"}
            assert (await mem0.search("canoe", filters=ours))["results"][0]["id"] == kayak
            assert len(await mem0.history(kayak)) == 2
            await mem0.feedback(kayak, "NEGATIVE")
            await mem0.delete(kayak, delete_linked=True)
            await mem0.batch_delete([{"memory_id": tent}])
            assert (await mem0.delete_all(filters=ours | {"memory_ids": [cello]}))["count"] == 1
            assert [entity["name"] for entity in (await mem0.users())["results"]] == ["narrow"]
            await mem0.reset()
            return await mem0.get_all(filters=ours, page=1, page_size=5)

    assert run_async(use()) == {"count": 0, "next": None, "previous": None, "results": []}


@pytest.mark.parametrize(
    ("name", "arguments"),
    {
        "create_memory_export": ["{}"],
        "get_memory_export": [],
        "get_summary": [],
        "get_profile": ["ana"],
        "generate_profile": ["ana"],
        "get_profile_settings": [],
        "update_profile_settings": [True],
        "sample_profiles": [],
        "get_profile_job": ["1"],
        "get_project": [],
        "update_project": [None, "Be brief."],
        "get_webhooks": ["acme"],
        "create_webhook": ["http://127.0.0.1/", "name", "acme", []],
        "update_webhook": [1],
        "delete_webhook": [1],
    }.items(),
)
def test_a_call_that_is_not_served_says_so(mem0, errors, name, arguments):
    with pytest.raises(errors.MemoryError, match=r"not served here|no such route|not allowed"):
        getattr(mem0, name)(*arguments)
