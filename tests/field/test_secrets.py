import pytest

from governance.lifecycle.worker import drain
from tests.cast import CARD, ok
from tests.field.helpers import Mem0, while_models_run
from tests.stored import tables_with

CODE = "heron-mauve-plinth"


def add_rule(cast):
    ok(cast.admin.request("PATCH", "/policy", {"rules": {"patterns": {"codeword": r"heron-\w+-\w+"}}}))


@pytest.mark.parametrize("under_hold", [False, True])
def test_a_credential_is_redacted_on_write_on_read_and_by_a_rescan(acme, under_hold):
    """https://github.com/mem0ai/mem0/issues/6817"""
    agent, mem0 = acme.agent, Mem0(acme.agent)
    mem0.add(f"The depot is paid with card {CARD}")
    assert tables_with(CARD) == []

    def shown():
        context = ok(agent.post("/context", {"scopes": ["user:ana"]}))
        return [str(each) for each in (agent.recall("depot"), context, mem0.search("depot"), mem0.listed())]

    fact = {"subject": "depot", "predicate": "greeting", "object": CODE}
    agent.write(f"At the depot, say {CODE}", tags=[CODE], metadata={"say": CODE}, facts=[fact])
    assert all(CODE in answer for answer in shown())
    if under_hold:
        ok(acme.admin.post("/holds", {"scope": "user:ana", "reason": "A claim"}))

    add_rule(acme)
    assert all("At the depot" in answer and CODE not in answer for answer in shown())
    drain()
    assert all("At the depot" in answer and CODE not in answer for answer in shown())
    assert bool(tables_with(CODE)) == under_hold


def test_a_write_in_flight_when_a_rule_is_added_is_redacted_by_it(acme, monkeypatch):
    while_models_run(monkeypatch, lambda: (add_rule(acme), drain()))

    acme.agent.write(f"At the depot, say {CODE}")

    assert tables_with(CODE) == []
