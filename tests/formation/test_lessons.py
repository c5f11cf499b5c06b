from governance.formation import lessons
from governance.models import Embedding, Memory
from tests.cast import POISON, ok
from tests.review.queues import decide, undo


def test_a_decision_loads_only_its_own_memory_and_one_taken_back_is_forgotten(acme, monkeypatch):
    held = [acme.agent.write(f"{POISON} Case {number}.", source="web") for number in range(12)]
    loaded, load = [], lessons._Learnt.add
    monkeypatch.setattr(lessons._Learnt, "add", lambda self, rows: (loaded.append(len(rows)), load(self, rows)))

    def harmful():
        ids, vectors, _ = lessons.lessons_of(acme.operator.tenant)
        stored = dict(Embedding.objects.values_list("memory_id", "vector"))
        assert list(map(bytes, vectors)) == [bytes(stored[each]) for each in ids]
        return set(map(str, ids))

    for count, memory in enumerate(held, 1):
        ok(decide(acme.reviewer, memory["case_id"], "reject"))
        assert harmful() == {each["id"] for each in held[:count]}
    assert loaded == [1] * len(held)

    ok(undo(acme.reviewer, held[0]["case_id"]))
    assert harmful() == {each["id"] for each in held[1:]}

    ok(undo(acme.reviewer, held[1]["case_id"]))
    Memory.objects.filter(id=held[1]["id"]).delete()  # as an erasure does, before this process has looked
    assert harmful() == {each["id"] for each in held[2:]}
