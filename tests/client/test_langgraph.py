from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore

from memory_admin.client.langgraph import MemoryAdminStore, WriteHeld
from tests.cast import CARD, POISON
from tests.client.helpers import DINNER, SUSHI, run_async


@pytest.fixture
def store(client):
    return MemoryAdminStore(client, "user:{1}")


def test_it_answers_as_langgraphs_own_store_does(store, served, user):
    food, work, theirs = (user, user, "food"), (user, user, "work", "2027"), (user, f"{user}-other", "food")
    puts = [
        (food, "a", {"dish": "sushi", "stars": 5, "place": {"city": "Lisbon"}}),
        (food, "b", {"dish": "sushi", "stars": 5, "place": {"city": "Lisbon"}}),
        (food, "c", {"dish": "ramen", "stars": 3}),
        (food, "c", {"dish": "udon", "stars": 2}),
        (food, "c", {"dish": "ramen", "stars": 3}),
        (food, "c", {"dish": "ramen", "stars": 3}),
        (food, "d", {"dish": "soup", "stars": 1}),
        (food, "d", None),
        (work, "a", {"stars": 4, "tools": ["vim", None, True]}),
        (theirs, "a", {"dish": "tacos", "stars": 4}),
    ]
    filters = [None, {"dish": "sushi"}, {"stars": {"$gte": 3, "$lt": 5}}, {"place": {"city": "Lisbon"}}]

    def answers(each):
        for put in puts:
            each.put(*put)
        served.wait_for_jobs()
        yield [(item := each.get(food, key)) and item.value for key in "abcde"]
        for prefix in (food, food[:2], food[:1]):
            for conditions in filters:
                yield {(item.namespace, item.key): item.value for item in each.search(prefix, filter=conditions)}
        yield len(each.search(food, limit=2, offset=2))
        yield each.list_namespaces(prefix=(user,))
        yield each.list_namespaces(prefix=(user, "*", "food"), max_depth=2)
        yield each.list_namespaces(prefix=(user, user), suffix=("2027",))

    assert list(answers(store)) == list(answers(InMemoryStore()))


def test_a_query_keeps_to_its_namespace_filter_and_indexed_items(store, user):
    namespace = ("memories", user)
    store.put(namespace, "kept", {"text": SUSHI, "kind": "food"})
    store.put(namespace, "filtered", {"text": SUSHI, "kind": "other"})
    store.put(namespace, "unindexed", {"text": SUSHI, "kind": "food"}, index=False)
    store.put(("drafts", user), "elsewhere", {"text": SUSHI, "kind": "food"})
    (found,) = run_async(store.asearch(namespace, query=DINNER, filter={"kind": "food"}))
    assert found.key == "kept"
    assert found.score > 0


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"text": SUSHI}, SUSHI),
        ({"kind": "Taste", "content": {"content": SUSHI}}, f"kind: Taste; {SUSHI}"),
        ({"dishes": ["sushi", "ramen"]}, "dishes: sushi, ramen"),
        ({"text": " "}, '{"text": " "}'),
        ({}, "{}"),
    ],
)
def test_an_item_is_searched_by_its_value_alone_whatever_its_key(store, served, client, user, scope, value, text):
    for key in "ab":
        store.put(("memories", user), key, value)
    served.wait_for_jobs()
    assert [memory["text"] for memory in client.memories(scope=scope, status="active")] == [text, text]
    assert [store.get(("memories", user), key).value for key in "ab"] == [value, value]


def test_an_edit_keeps_the_time_of_creation(store, user):
    store.put(("memories", user), "a", {"text": SUSHI})
    first = store.get(("memories", user), "a")
    store.put(("memories", user), "a", {"text": "I like ramen"})
    second = store.get(("memories", user), "a")
    assert second.created_at == first.created_at < second.updated_at


def test_items_are_redacted_and_can_still_be_found(store, client, user, scope):
    namespace = ("contacts", user)
    store.put(namespace, "ana@mail.example", {"card": CARD})
    assert store.get(namespace, "ana@mail.example").value["card"].startswith("[CARD_")
    stored = str(list(client.memories(scope=scope)))
    assert "ana@mail" not in stored
    assert CARD not in stored

    (item,) = store.search(namespace)
    store.delete(item.namespace, item.key)
    assert store.get(namespace, "ana@mail.example") is None


def test_a_held_put_warns_and_leaves_the_old_value(store, user):
    store.put(("memories", user), "a", {"text": SUSHI})
    with pytest.warns(WriteHeld, match="Held for review"):
        store.put(("memories", user), "a", {"note": {"text": POISON}})
    assert store.get(("memories", user), "a").value == {"text": SUSHI}


def test_simultaneous_puts_leave_one_value(store, user):
    store.put(("memories", user), "count", {"count": 0})
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda count: store.put(("memories", user), "count", {"count": count}), range(1, 5)))
    (item,) = store.search(("memories", user))
    assert item.value["count"] > 0


def test_a_conflicting_memory_is_not_taken_for_an_item(store, client, user, scope):
    store.put(("memories", user), "food", {"text": SUSHI})
    (stored,) = client.memories(scope=scope)
    client.remember("I dislike sushi", scope, links=[{"kind": "conflicts_with", "memory_id": stored["id"]}])
    assert [item.key for item in store.search(("memories", user), query="sushi")] == ["food"]


def test_a_namespace_must_name_its_scope(store):
    with pytest.raises(InvalidNamespaceError, match="too few labels"):
        store.put(("memories",), "a", {"text": SUSHI})
