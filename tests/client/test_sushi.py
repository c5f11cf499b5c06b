"""Each interface learns that the user likes sushi, and knows it in a new conversation, for that user alone."""

import sys

import pytest
from agents import Agent, RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message
from mcp import Client as McpClient
from mcp import StdioServerParameters

from memory_admin.client import AsyncClient, Driver, Middleware
from memory_admin.client.langgraph import MemoryAdminStore
from memory_admin.client.openai_agents import AgentMemory
from tests.client.helpers import DINNER, SUSHI, call_tool, over_http, run_async, transcript_line


def python_client(get, user, prompt):
    if prompt == SUSHI:
        return get("client").remember(prompt, f"user:{user}")
    return get("client").recall(prompt, f"user:{user}")["card"]


def async_client(get, user, prompt):
    client = AsyncClient(get("served").url, get("served").keys["agent"])
    if prompt == SUSHI:
        return run_async(client.retain([{"role": "user", "content": prompt}], f"user:{user}", "one"))
    return run_async(client.recall(prompt, f"user:{user}"))["card"]


def middleware(get, user, prompt):
    seen = []
    Middleware(Driver(get("client"), f"user:{user}", timeout=60))(seen.extend)([{"role": "user", "content": prompt}])
    return str(seen)


def langgraph(get, user, prompt):
    store = MemoryAdminStore(get("client"), "user:{0}")
    if prompt == SUSHI:
        return store.put((user,), "food", {"text": prompt})
    return str(store.search((user,), query=prompt))


def openai_agents(get, user, prompt):
    memory = AgentMemory(Driver(get("client"), f"user:{user}", timeout=60))
    model = ScriptedModel([[assistant_message("I see.")]])
    config = RunConfig(call_model_input_filter=memory.recall, tracing_disabled=True)
    run_async(Runner.run(Agent(name="Chef", model=model), prompt, hooks=memory, run_config=config))
    return str(model.last_call.system_instructions)


def _by_mcp(connection, user, prompt):
    if prompt == SUSHI:
        return call_tool(connection, "remember", text=prompt, scope=f"user:{user}")
    return call_tool(connection, "recall", query=prompt, scopes=[f"user:{user}"]).structured_content["card"]


def mcp_over_http(get, user, prompt):
    return _by_mcp(over_http(get("served").url, get("served").keys["agent"]), user, prompt)


def mcp_over_stdio(get, user, prompt):
    settings = {"MEMORY_ADMIN_URL": get("served").url, "MEMORY_ADMIN_KEY": get("served").keys["agent"]}
    command = StdioServerParameters(command=sys.executable, args=["-m", "memory_admin", "mcp"], env=settings)
    return _by_mcp(McpClient(command), user, prompt)


def claude_code(get, user, prompt):
    scope = ("--scope", f"user:{user}")
    if prompt == SUSHI:
        transcript = get("tmp_path") / "transcript.jsonl"
        transcript.write_text(transcript_line("user", prompt))
        return get("hook")("Stop", *scope, transcript_path=str(transcript), last_assistant_message="I see.")
    return str(get("hook")("UserPromptSubmit", *scope, session="two", prompt=prompt))


def mem0_client(get, user, prompt):
    if prompt == SUSHI:
        return get("mem0").add(prompt, user_id=user)
    return str(get("mem0").search(prompt, filters={"user_id": user}))


@pytest.mark.parametrize(
    "converse",
    [
        python_client,
        async_client,
        middleware,
        langgraph,
        openai_agents,
        mcp_over_http,
        mcp_over_stdio,
        claude_code,
        mem0_client,
    ],
)
def test_sushi_is_remembered(converse, request, served, user):
    converse(request.getfixturevalue, user, SUSHI)
    served.wait_for_jobs()
    assert "sushi" in converse(request.getfixturevalue, user, DINNER)
    assert "sushi" not in converse(request.getfixturevalue, f"{user}-other", DINNER)
