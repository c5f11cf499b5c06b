import pytest

from governance.access.principals import system
from governance.errors import Conflict
from governance.evolution.merging import merge
from governance.lifecycle import states
from governance.models import Memory
from tests.cast import POISON, ok

WHY = states.Why("duplicate")


def rows(*memories):
    return [Memory.objects.get(id=memory["id"]) for memory in memories]


def lives_in(city):
    return [{"subject": "Ana", "predicate": "lives_in", "object": city, "single_valued": True}]


def test_a_merge_carries_everything_over_and_can_be_undone(acme):
    first = acme.agent.write("Ana doesn't leave Porto.", tags=["home"], source="user", facts=lives_in("Porto"))
    second = acme.agent.write("Ana does not leave Porto", tags=["travel"], source="web", episode="chat")
    recall_id = acme.agent.recall("Porto")["recall_id"]
    ok(acme.agent.post("/feedback", {"recall_id": recall_id, "memory_id": first["id"], "outcome": "helpful"}))

    merged = merge(system(acme.tenant), rows(first, second), WHY)
    (hit,) = acme.agent.recall("Porto")["items"]
    assert (hit["id"], hit["text"], hit["source"]) == (str(merged.id), first["text"], "user")
    assert (hit["tags"], hit["facts"]) == (["home", "travel"], first["facts"])
    assert {str(link.target_id) for link in merged.links.filter(kind="derived_from")} == {first["id"], second["id"]}
    assert {"user", "web"} == set(
        merged.evidence.filter(writer=acme.agent.principal.ref).values_list("source", flat=True)
    )
    assert merged.feedback.get().outcome == "helpful"
    assert merged.feedback_score > 0

    states.undo(acme.operator, merged.id, states.Why("undone"))
    assert {hit["id"] for hit in acme.agent.recall("Porto")["items"]} == {first["id"], second["id"]}
    assert acme.agent.get(f"/memories/{merged.id}").status_code == 404
    assert acme.agent.write(first["text"])["id"] == first["id"]


def test_a_later_fact_still_ends_the_merged_memory(acme):
    pair = [acme.agent.write(text, facts=lives_in("Porto")) for text in ("Ana lives in Porto.", "Ana's home is Porto.")]
    merge(acme.operator, rows(*pair), WHY)
    acme.agent.write("Ana lives in Faro.", facts=lives_in("Faro"))
    assert acme.agent.recalled("Where does Ana live?") == ["Ana lives in Faro."]


def test_no_wording_is_dropped_and_the_least_trust_applies(acme):
    pair = (
        acme.agent.write("smoking is allowed", source="user"),
        acme.agent.write("no smoking is allowed", source="web"),
    )
    merged = merge(acme.operator, rows(*pair), WHY)
    assert (merged.text.splitlines(), merged.source) == ([each["text"] for each in pair], "web")


def test_a_refused_merge_changes_nothing(acme):
    first, second, third = (acme.agent.write(f"Ana likes {dish}.") for dish in ("sushi", "ramen", "udon"))
    elsewhere = acme.agent.write("Ana likes sushi.", "user:ben")
    for parents, text in [((first, elsewhere), None), ((first, second), POISON), ((first, second), third["text"])]:
        with pytest.raises(Conflict):
            merge(system(acme.tenant), rows(*parents), WHY, text=text)
    assert list(Memory.objects.values_list("status", flat=True)) == ["active"] * 4
