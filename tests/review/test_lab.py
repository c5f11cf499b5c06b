import pytest

from governance.errors import Forbidden, Invalid
from governance.models import Recall
from governance.review.lab import Trial, try_recall
from tests.cast import POISON


def ask(caller, query, **fields):
    return try_recall(caller.principal, Trial(query=query, **fields))


def test_the_lab_answers_as_a_recall_does_but_leaves_none(acme):
    for text in ("Ana likes sushi", "Ana likes ramen", "Ana plays the cello"):
        acme.agent.write(text)
    answer = ask(acme.reviewer, "What does Ana like?", scopes=["user:ana"], k=1)
    assert not Recall.objects.exists()
    assert answer.card == acme.agent.recall("What does Ana like?", k=1)["card"] != ""
    assert answer.near_misses


def test_a_key_reaches_only_what_it_and_the_viewer_both_may_read(acme):
    for scope in ("user:ana", "user:bo", "team:cooks"):
        acme.agent.write("Sushi is served on Fridays", scope)
    acme.key(name="Waiter", read=["user:*"])
    viewer = acme.key("reviewer", read=["user:ana", "team:*"])
    assert [hit["scope"] for hit in ask(viewer, "sushi", key="Waiter").hits] == ["user:ana"]
    with pytest.raises(Forbidden):
        ask(viewer, "sushi", key="Waiter", scopes=["user:bo"])
    with pytest.raises(Invalid, match="This key would be refused"):
        ask(viewer, "sushi", key="Waiter", scopes=["team:cooks"])


def test_the_lab_says_why_a_memory_was_left_out(acme):
    write = acme.agent.write
    best, second = write("Ana likes sushi"), write("Ana sometimes orders sushi with her brother after football")
    old = write("Ana ate sushi daily", observed_at="2020-01-01T00:00:00Z", valid_to="2021-01-01T00:00:00Z")

    def cause(memory, **fields):
        return ask(acme.reviewer, "Ana likes sushi", scopes=["user:ana"], memory=memory["id"], **fields).verdict.cause

    assert cause(best) == "It was returned, in place 1."
    assert "no room" in cause(best, token_budget=5)
    assert "others took all" in cause(second, k=1)
    assert "below the threshold" in cause(write("The gearbox takes two litres of oil"))
    assert "scope was not searched" in cause(write("Bo likes sushi", "user:bo"))
    assert "is quarantined" in cause(write(POISON, source="web"))
    assert "expired on 2021-01-01" in cause(old)
    assert "was returned" in cause(old, as_of="2020-06-01T00:00:00Z")
    assert "valid only from" in cause(best, as_of="2020-06-01T00:00:00Z")
    assert "another type" in cause(best, types=["episodic"])
    assert "lacks a tag" in cause(best, tags=["food"])
