"""Runs the code in docs/integrations, in examples/ and on the console's "Connect an agent" page."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message
from mcp import Client as McpClient
from mcp import StdioServerParameters
from mcp.client.oauth import BearerAuth

from governance.console.snippets import snippets
from memory_admin.client.tools import TOOLS
from tests.client.helpers import DINNER, SUSHI, call_tool, in_own_thread, texts, transcript_line
from tests.server import ROOT

BLOCKS = {
    f"{page.stem}-{number}": block
    for page in sorted((ROOT / "docs" / "integrations").glob("*.md"))
    for number, block in enumerate(re.findall(r"```(python|typescript|json|sh)\n(.*?)```", page.read_text(), re.DOTALL))
}
AWKWARD = """ o'neil "x" \\ $(false) {0} </pre> é"""


@pytest.fixture(autouse=True)
def as_an_agent(agent_environment, mem0_library, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("MEMORY_ADMIN_HOME", str(tmp_path / "home"))

    def repeat_instructions(call):
        return [assistant_message(call.system_instructions or "Noted.")]

    agents.set_tracing_disabled(True)
    model = ScriptedModel([{"responder": repeat_instructions}])
    monkeypatch.setattr(agents.MultiProvider, "get_model", lambda *_: model)


@pytest.fixture
def run(capsys, tmp_path):
    """Runs a snippet as its reader would, and gives what it showed."""

    def run(language, code, scope):
        if language == "python":
            in_own_thread(exec, code, {})
            return capsys.readouterr().out
        if language == "sh":
            return output_of(["sh", "-e"], input=code) if shutil.which("curl") else pytest.skip("curl is not installed")
        if language == "typescript":
            node = shutil.which("node") or pytest.skip("Node.js is not installed")
            return output_of([node, "--input-type=module"], input=code)
        settings = json.loads(code)
        return use_hooks(settings["hooks"], tmp_path) if "hooks" in settings else use_mcp(settings, scope)

    return run


def output_of(command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def use_mcp(settings, scope):
    server = settings["mcpServers"]["memory"]
    if "url" in server:
        connection = McpClient(server["url"], auth=BearerAuth(server["headers"]["Authorization"].split()[1]))
    else:
        connection = McpClient(StdioServerParameters(**server))
    return call_tool(connection, "remember", text=SUSHI, scope=scope).content[0].text


def use_hooks(hooks, folder):
    transcript = folder / "transcript.jsonl"
    transcript.write_text(transcript_line("user", SUSHI))
    shown = ""
    for name, (group,) in hooks.items():
        event = {"hook_event_name": name, "session_id": "one", "prompt": DINNER, "transcript_path": str(transcript)}
        shown += output_of(f"{group['hooks'][0]['command']} --timeout 60", shell=True, input=json.dumps(event))
    return shown


def test_every_page_has_code_that_is_run():
    pages = {page.stem for page in (ROOT / "docs" / "integrations").glob("*.md")}
    assert {name.rpartition("-")[0] for name in BLOCKS} == pages != set()


@pytest.mark.parametrize("name", BLOCKS)
def test_the_docs_code_works(name, run, client, served, user, scope, monkeypatch):
    language, code = BLOCKS[name]
    if not re.search(r"remember|\.retain\(|\.put\(|\.add\(|/memories|mcpServers", code):
        client.remember(SUSHI, scope)  # this one only reads
    monkeypatch.setenv("LOGNAME", user)
    code = re.sub(r"\bana\b", user, code).replace("http://127.0.0.1:8000", served.url)
    assert "sushi" in run(language, code.replace("YOUR_KEY", served.keys["agent"]), scope)


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_the_examples_work(example, capsys):
    in_own_thread(runpy.run_path, str(example))
    assert "sushi" in capsys.readouterr().out


@pytest.mark.parametrize("name", [snippet.name for snippet in snippets("", "")])
def test_the_consoles_code_makes_a_first_write_whatever_the_user_is_called(name, run, client, served, user, settings):
    settings.PUBLIC_URL = served.url
    (snippet,) = (each for each in snippets(served.keys["agent"], user + AWKWARD) if each.name == name)
    language = {"typescript": "typescript", "mcp": "json", "claude-code": "json"}.get(name, "python")
    run(language, snippet.code, f"user:{user}{AWKWARD}")
    served.wait_for_jobs()
    assert "sushi" in str(texts(client, f"user:{user}{AWKWARD}"))


def test_the_skill_names_every_tool():
    skill = output_of(["memory-admin", "hook", "claude-code", "--print-skill"])
    assert skill.startswith("---\nname: memory-admin\ndescription: ")
    assert [name for name in TOOLS if f"`{name}`" not in skill] == []
