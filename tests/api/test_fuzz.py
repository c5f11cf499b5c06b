"""Cursors and Mem0's filters: any value gives an answer or a refusal."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cast import ok
from tests.fuzzing import altered, fuzzed, odd_texts

FILTER = {
    "AND": [
        {"OR": [{"user_id": "ana"}, {"agent_id": {"in": ["bot", "*"]}}]},
        {"NOT": [{"categories": {"contains": "food"}}, {"keywords": {"icontains": "tea"}}]},
        {"created_at": {"gte": "2024-03-15", "lt": "2999-01-01T00:00:00Z"}, "expiration_date": {"ne": "*"}},
        {"metadata": {"team": {"contains": "a"}, "level": 2}, "memory_ids": {"in": ["x"]}},
    ]
}


@pytest.fixture
def stored(acme):
    return [acme.agent.write(f"Shelf {number}", metadata={"team": "a", "level": 2})["id"] for number in range(3)]


@fuzzed(30)
@given(path=st.sampled_from(["/memories", "/reviews", "/audit"]), cursor=odd_texts | st.uuids() | st.integers())
def test_any_cursor(acme, stored, path, cursor):
    answer = acme.admin.get(path, cursor=str(cursor).encode(errors="surrogatepass"))

    assert answer.status_code == 200 or (answer.status_code == 422 and "cursor" in answer.json()["detail"])


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_cursors_lead_through_every_item_once(acme, stored, limit):
    pages = [ok(acme.agent.get("/memories", limit=limit))]
    while cursor := pages[-1]["next"]:
        pages.append(ok(acme.agent.get("/memories", limit=limit, cursor=cursor)))

    assert [item["id"] for page in pages for item in page["items"]] == stored[::-1]


@fuzzed(40)
@given(filters=altered(FILTER), path=st.sampled_from(["/v3/memories/", "/v3/memories/search/"]))
def test_any_mem0_filter(acme, stored, filters, path):
    body = json.dumps({"filters": filters, "query": "shelf"})
    answer = acme.agent.client.post(path, body, "application/json")

    assert answer.status_code in (200, 400, 422), answer.content
