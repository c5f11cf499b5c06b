"""Every MCP tool, tried with another tenant's ids, with each role, and with narrow grants."""

import pytest

from memory_admin.client.tools import TOOLS
from tests.cast import ok
from tests.isolation.world import IN_SCOPES, USERS, rolled_back, unknown_ids

pytestmark = pytest.mark.django_db

ARGUMENTS = {
    "remember": lambda ids: {"text": "Ana likes ramen", "scope": "user:ana", "replaces": ids["memory_id"]},
    "recall": lambda ids: {"query": "sushi", "scopes": ["user:ana"]},
    "context": lambda ids: {"scopes": ["user:ana"]},
    "feedback": lambda ids: {"recall_id": ids["recall_id"], "memory_id": ids["memory_id"], "outcome": "stale"},
    "forget": lambda ids: {"memory_id": ids["memory_id"]},
}


def call(caller, tool, ids):
    """Whether it was refused, and the whole answer."""
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    message["params"] = {"name": tool, "arguments": ARGUMENTS[tool](ids)}
    result = ok(caller.client.post("/mcp", message, "application/json", headers={"Accept": "application/json"}))
    return result["result"].get("isError", False), str(result)


def test_every_tool_has_a_case():
    assert set(ARGUMENTS) == set(TOOLS)


@pytest.mark.parametrize("tool", ARGUMENTS)
def test_a_tool_reaches_nothing_of_another_tenant(worlds, tool):
    ours, theirs = worlds
    for caller in (ours.callers[role] for role in USERS):
        with rolled_back():
            own = ours.ids | {"recall_id": caller.recall("sushi")["recall_id"]}
            made_up = unknown_ids()
            ARGUMENTS[tool](made_up)
            for name in made_up:
                refusal = call(caller, tool, own | {name: theirs.ids[name]})
                assert refusal[0] and refusal == call(caller, tool, own | {name: made_up[name]})

            refused, answer = call(caller, tool, own)
            assert not refused, f"the control call failed: {answer}"
            assert theirs.traces_in(answer) == theirs.changed() == []
            assert not [text for text in ours.withheld_texts if text in answer]


@pytest.mark.parametrize("tool", ARGUMENTS)
def test_a_tool_keeps_to_the_role_and_grants_of_its_key(worlds, tool):
    ours, _ = worlds
    for who in ("auditor", *(f"{role} elsewhere" for role in USERS)):
        refused, answer = call(ours.callers[who], tool, ours.ids)
        assert refused and ours.marker not in answer, who
    assert call(ours.callers["admin reading"], tool, ours.ids)[0] != TOOLS[tool].read_only
    assert ours.changed(IN_SCOPES) == []
