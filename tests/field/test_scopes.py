import pytest

from tests.cast import ok
from tests.field.helpers import Mem0, memories


def test_metadata_never_moves_a_memory_to_another_user_or_tenant(acme, other):
    """https://github.com/mem0ai/mem0/issues/6277"""
    mem0 = Mem0(acme.agent)
    elsewhere = {"user_id": "bo", "scope": "user:bo", "tenant": "other", "org_id": "other", "project_id": "other"}
    (added,) = mem0.add("Ana likes sushi", metadata=elsewhere, org_id="other", project_id="other")

    ok(mem0.send("PUT", f"/v1/memories/{added['id']}/", {"text": "Ana likes ramen", "metadata": elsewhere}))

    (current,) = memories(acme.agent)
    assert (current["text"], current["scope"]) == ("Ana likes ramen", "user:ana")
    assert mem0.search("ramen", {"user_id": "bo"}) == memories(other.reviewer) == []
    for change in ({"scope": "user:bo"}, {"tenant": "other"}):
        edit = {"text": "Ana likes pho", "scope": "user:ana", "replaces": current["id"]} | change
        assert acme.agent.post("/memories", edit).status_code == 422


@pytest.mark.parametrize("scoping", [{}, {"scopes": []}, {"scopes": ["*"]}, {"scopes": ["user:bo"], "datasets": ["a"]}])
def test_a_scope_that_is_not_understood_is_refused_and_never_widened(acme, other, scoping):
    """https://github.com/topoteretes/cognee/issues/3520. tests/isolation tries every route."""
    acme.agent.write("Ana likes sushi")
    other.agent.write("Bo likes sushi", "user:bo")

    assert acme.agent.post("/recall", {"query": "sushi", **scoping}).status_code == 422
    assert acme.agent.post("/context", scoping).status_code == 422
    assert acme.agent.get("/memories", scopes="user:bo").status_code == 422
    search = {"query": "sushi", "filters": {"userid": "bo"}}
    assert Mem0(acme.agent).send("POST", "/v3/memories/search/", search).status_code in (400, 422)
    assert acme.agent.recalled("sushi", ["user:bo"]) == []
