import pytest

from governance.erasure import retention
from governance.lifecycle.worker import drain
from governance.models import (
    Erasure,
    Job,
    Message,
)
from tests.cast import POISON, ok
from tests.erasure.helpers import Killed, forget_long_ago, kill_at_second_slice, let_days_pass, retain, texts
from tests.stored import tables_with


def test_retention_takes_each_kind_in_its_time_but_not_what_is_held(acme):
    old = acme.agent.write("My PIN hint is a Forgottenword")
    acme.agent.post(f"/memories/{acme.agent.write('My hint is Forgottenword', replaces=old['id'])['id']}/forget")
    rejected = acme.agent.write(f"{POISON} Rejectedword", source="web")
    acme.reviewer.post(f"/reviews/{rejected['case_id']}/decision", {"action": "reject", "reason": "poison"})
    retain(acme, "Hello, is anyone in Chatterword? I am allergic to peanuts.")
    acme.agent.recall("Queryword")
    acme.agent.post(f"/memories/{acme.agent.write('Heldword', 'user:bo')['id']}/forget")
    acme.agent.recall("Heldquery", ["user:bo"])
    hold = ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "claim"}))

    def left():
        words = ("Forgottenword", "Rejectedword", "Chatterword", "Queryword", "Heldword", "Heldquery")
        return [word for word in words if tables_with(word)]

    let_days_pass(6)
    assert len(left()) == 6
    let_days_pass(2)
    assert left() == ["Rejectedword", "Chatterword", "Queryword", "Heldword", "Heldquery"]
    let_days_pass(23)
    assert left() == ["Heldword", "Heldquery"]
    assert Message.objects.get().content.endswith("I am allergic to peanuts.")
    acme.admin.delete(f"/holds/{hold['id']}")
    let_days_pass(1)
    assert left() == []


def test_interrupted_retention_still_ends_with_a_receipt(acme, monkeypatch):
    forget_long_ago(acme, "I like sushi", "I have a cat")

    kill_at_second_slice(monkeypatch, retention)
    with pytest.raises(Killed):
        retention.apply_retention(Job(tenant=acme.tenant))
    retention.apply_retention(Job(tenant=acme.tenant))
    drain()

    assert Erasure.objects.get().receipt.statement["counts"] == {"memories": 2}


def test_retention_spares_a_memory_that_is_restored_while_it_runs(acme, monkeypatch):
    _, second = forget_long_ago(acme, "I like sushi", "I have a cat")

    def restore_after_looking(found, size):
        ok(acme.reviewer.post(f"/memories/{second['id']}/restore", {"reason": "wanted"}))
        monkeypatch.undo()
        return [found]

    monkeypatch.setattr(retention, "slices", restore_after_looking)
    retention.apply_retention(Job(tenant=acme.tenant))

    assert (texts(acme), tables_with("sushi")) == (["I have a cat"], [])
