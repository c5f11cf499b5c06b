import httpx2
import pytest

from governance.evaluation.feedback import FeedbackInput
from governance.formation.inputs import Write
from governance.recall.inputs import ContextRequest, RecallRequest
from memory_admin.client.tools import TOOLS
from tests.cast import CARD, POISON
from tests.client.helpers import DINNER, SUSHI, call_tool, over_http, run_async, texts


@pytest.fixture
def call(served):
    return lambda name, key=served.keys["agent"], **arguments: call_tool(over_http(served.url, key), name, **arguments)


@pytest.mark.parametrize(
    ("name", "body"),
    [("remember", Write), ("recall", RecallRequest), ("context", ContextRequest), ("feedback", FeedbackInput)],
)
def test_a_tool_takes_the_fields_of_its_rest_call(name, body):
    assert set(TOOLS[name].fields) == set(body.model_fields)
    assert set(TOOLS[name].required) == set(body.model_json_schema()["required"])


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
def test_every_tool_works_in_each_version_of_the_protocol(served, scope, options):
    async def use():
        async with over_http(served.url, served.keys["agent"], **options) as mcp:

            async def call(name, **arguments):
                result = await mcp.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            listed = {tool.name for tool in (await mcp.list_tools()).tools}
            assert listed == {"remember", "recall", "context", "feedback", "forget"}
            memory = await call("remember", text=SUSHI, scope=scope, source="user")
            assert (memory["notice"], memory["source"]) == ("Stored.", "assistant")
            assert SUSHI in (await call("context", scopes=[scope]))["card"]
            recall = await call("recall", query=DINNER, scopes=[scope])
            await call("feedback", recall_id=recall["recall_id"], memory_id=memory["id"], outcome="helpful")
            await call("forget", memory_id=memory["id"])
            assert (await call("recall", query=DINNER, scopes=[scope]))["items"] == []

    run_async(use())


def test_a_held_write_says_so_first(call, scope):
    text = call("remember", text=POISON, scope=scope, tags=[CARD]).content[0].text
    assert text.startswith('{"notice": "Held for review')
    assert CARD not in text


@pytest.mark.parametrize("name", TOOLS)
def test_no_tool_reaches_past_its_keys_grants_role_or_tenant(name, call, client, served, scope, narrow_key, outsider):
    memory = client.remember(SUSHI, scope)
    arguments = {
        "remember": {"text": "I like tea", "scope": scope, "replaces": memory["id"]},
        "recall": {"query": DINNER, "scopes": [scope]},
        "context": {"scopes": [scope]},
        "feedback": {
            "recall_id": client.recall(DINNER, scope)["recall_id"],
            "memory_id": memory["id"],
            "outcome": "helpful",
        },
        "forget": {"memory_id": memory["id"]},
    }[name]
    for key in (narrow_key, served.keys["auditor"], outsider):
        result = call(name, key, **arguments)
        assert result.is_error or (key == outsider and result.structured_content["items"] == [])
        assert SUSHI not in result.content[0].text
    assert texts(client, scope) == [SUSHI]
    assert not call(name, **arguments).is_error


def test_an_unknown_field_is_refused_without_quoting_values(call, scope):
    result = call("recall", query=CARD, scopes=[scope], user=CARD)
    assert result.is_error
    assert result.content[0].text == "user: unknown field"


def test_the_endpoint_needs_a_key_and_its_own_origin(served):
    def status(method="POST", **headers):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        return httpx2.request(method, f"{served.url}/mcp", json=ping, headers=headers).status_code

    key = f"Bearer {served.keys['agent']}"
    assert status() == status(authorization="Bearer wrong") == 401
    assert status(authorization=key, origin="https://elsewhere.example") == 403
    assert status(authorization=key, origin=served.url) == 200
    assert status("GET", authorization=key) == 405
