"""The code that "Connect an agent" offers. A user's id is quoted for the language that it lands in."""

import json
import shlex
from dataclasses import dataclass

from django.conf import settings
from django.template.loader import render_to_string

# By the name of the file in templates/connect/snippets.
_OFFERED = {
    "python": ("Python", "Needs the memory-admin package."),
    "middleware": ("Python middleware", "Recalls before each turn of any chat function, and learns after it."),
    "typescript": ("TypeScript", "Plain fetch, for a server or a script. Keep the key out of browsers."),
    "mcp": ("MCP", "Add this to your MCP client's settings, then ask it to remember something in the scope {scope}."),
    "claude-code": (
        "Claude Code",
        "Needs the memory-admin command. Add this to ~/.claude/settings.json, then tell Claude something you like.",
    ),
    "langgraph": ("LangGraph", "Needs the memory-admin package with its langgraph extra."),
    "openai-agents": ("OpenAI Agents SDK", "Needs the memory-admin package with its openai-agents extra."),
    "mem0": ("Mem0", "Code written for Mem0's client needs only the host and key changed."),
}


@dataclass(frozen=True)
class Snippet:
    name: str
    title: str
    advice: str
    code: str


def shell_settings(secret: str) -> str:
    return _code("settings", {"shell_url": shlex.quote(settings.PUBLIC_URL), "secret": secret})


def snippets(secret: str, user: str) -> list[Snippet]:
    scope = f"user:{user}"
    strings = {
        "user": user,
        "scope": scope,
        "scope_template": scope.replace("{", "{{").replace("}", "}}"),
        "mcp_url": f"{settings.PUBLIC_URL}/mcp",
        "hook": f"memory-admin hook claude-code --scope {shlex.quote(scope)}",
    }
    values = {name: json.dumps(text, ensure_ascii=False) for name, text in strings.items()} | {"secret": secret}
    return [
        Snippet(name, title, advice.format(scope=scope), _code(name, values))
        for name, (title, advice) in _OFFERED.items()
    ]


def _code(name: str, values: dict[str, str]) -> str:
    """Not HTML, whatever Django marks it as: a page must escape it."""
    return render_to_string(f"connect/snippets/{name}.txt", values)
