import json

import httpx2
import pytest
from mcp import Client as McpClient

from governance.evaluation.feedback import FeedbackInput
from governance.formation.inputs import Write
from governance.recall.inputs import ContextRequest, RecallRequest
from memory_admin.client import Client
from memory_admin.client.mcp import build_server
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


def listed_tools(connection):
    async def use():
        async with connection as mcp:
            return {tool.name: tool for tool in (await mcp.list_tools()).tools}

    return run_async(use())


def test_the_tools_say_which_scopes_are_granted_and_what_they_change(served, narrow_key):
    tools = listed_tools(over_http(served.url, narrow_key))
    assert {name for name in tools if "user:narrow" in tools[name].description} == {"remember", "recall", "context"}
    assert {name for name in tools if tools[name].annotations.read_only_hint} == {"recall", "context"}
    assert {name for name in tools if tools[name].annotations.destructive_hint} == {"forget"}


def test_while_the_server_is_down_a_local_one_lists_its_tools_and_names_the_outage(dead_url):
    client = Client(dead_url, "key", retries=0)
    assert set(listed_tools(McpClient(build_server(client.post, client.me)))) == set(TOOLS)
    result = call_tool(McpClient(build_server(client.post, client.me)), "context", scopes=["org"])
    assert (result.is_error, "No answer" in result.content[0].text) == (True, True)


def test_a_model_reads_short_hits_and_a_program_whole_ones(call, client, scope):
    client.remember(SUSHI, scope)
    result = call("recall", query=DINNER, scopes=[scope])
    (short,), (whole,) = json.loads(result.content[0].text)["items"], result.structured_content["items"]
    assert short["text"] == SUSHI
    assert "evidence" in whole.keys() - short.keys()


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_plain_http_client_of_an_earlier_version_is_answered_in_it(served, version):
    def send(method, **fields):
        headers = {"Authorization": f"Bearer {served.keys['agent']}", "MCP-Protocol-Version": version}
        return httpx2.post(f"{served.url}/mcp", json={"jsonrpc": "2.0", "method": method, **fields}, headers=headers)

    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    assert send("initialize", id=1, params=hello).json()["result"]["protocolVersion"] == version
    noted = send("notifications/initialized")
    assert (noted.status_code, noted.content) == (202, b"")
    assert send("resources/list", id=2).json()["error"]["code"] == -32601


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
    for foreign in ("https://elsewhere.example", "null", "http://["):
        assert status(authorization=key, origin=foreign) == 403
    assert status(authorization=key, origin=served.url) == 200
    assert status("GET", authorization=key) == 405
