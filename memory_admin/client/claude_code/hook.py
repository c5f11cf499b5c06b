import argparse
import getpass
import json
import socket
import sys
import threading
import time
from pathlib import Path
from typing import Any

from memory_admin.client import shapes
from memory_admin.client.claude_code.transcript import Bookmark, read_turns
from memory_admin.client.errors import MemoryAdminError, Refused
from memory_admin.client.rest import Client
from memory_admin.client.turns import MAX_QUERY_LENGTH, text_of

Json = dict[str, Any]

SKILL_FILE = Path(__file__).with_name("SKILL.md")
# Counted from the start of the process, this leaves time to exit within 300 ms.
PROMPT_DEADLINE = 0.24
# Where Python itself is slow to start, the server still gets a fair chance.
SHORTEST_WAIT = 0.15
# No prompt waits on Stop, and a long turn takes the server a while to redact.
STOP_DEADLINE = 2.0
# Claude Code passes on at most 10,000 characters.
TOKEN_BUDGET = 1500
# Machine images give these to everyone, so alone they would put a whole team in one scope.
STOCK_LOGINS = {"root", "admin", "administrator", "user", "dev", "ubuntu", "debian", "ec2-user", "azureuser"}
STOCK_LOGINS |= {"vagrant", "pi", "vscode", "codespace", "coder", "gitpod", "node", "jovyan", "runner", "claude"}


def run(argv: list[str]) -> None:
    """Answer the event on standard input. Always returns, since exit status 2 would reject the user's prompt."""
    try:
        options = _parser().parse_args(argv)
        if options.print_skill:
            print(SKILL_FILE.read_text(encoding="utf-8"), end="")
        elif output := _answer_in_time(json.load(sys.stdin.buffer), options):
            print(json.dumps(output))
    except SystemExit:
        pass  # argparse has printed its help or its complaint.
    except Exception as error:
        _report(f"The hook's input could not be read: {error!r}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "memory-admin hook claude-code", description="Reads a hook's JSON on standard input."
    )
    parser.add_argument(
        "--scope",
        action="append",
        default=[],
        help="read this scope; the first is also written (default: user:LOGIN and project:FOLDER)",
    )
    parser.add_argument("--timeout", type=float, help=f"seconds to answer within (default: {PROMPT_DEADLINE})")
    parser.add_argument("--print-skill", action="store_true", help="print the skill file and exit")
    return parser


def _answer_in_time(event: Json, options: argparse.Namespace) -> Json:
    """A socket's time-out covers neither a slow name look-up nor several calls, so a thread is timed instead."""
    name = event["hook_event_name"]
    deadline = options.timeout or (STOP_DEADLINE if name == "Stop" else PROMPT_DEADLINE)
    output: Json = {}
    failures: list[str] = []

    def work() -> None:
        try:
            _answer(Client(retries=0), event, options.scope, output)
        except Exception as error:
            failures.append(str(error) if isinstance(error, MemoryAdminError) else repr(error))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(max(deadline - time.process_time(), SHORTEST_WAIT))
    if worker.is_alive():
        failures.append(f"No answer within {deadline} s. For a distant server, raise --timeout.")
    if failures:
        message = _report(failures[0])
        # The user is told once a session rather than on every prompt.
        if name == "SessionStart":
            output["systemMessage"] = message
    return dict(output)


def _answer(client: Client, event: Json, chosen_scopes: list[str], output: Json) -> None:
    handler = HANDLERS.get(event["hook_event_name"])
    if handler is None:
        return
    scopes = chosen_scopes or default_scopes(Path(event.get("cwd") or "."))
    try:
        handler(client, event, scopes, output)
    except Refused as refusal:
        if chosen_scopes or refusal.status != 403:
            raise
        granted = _within(client.me()["write" if handler is _retain else "read"], *scopes)
        if not granted:
            raise Refused(f"The key is granted neither {' nor '.join(scopes)}. Pass --scope.", 403) from None
        handler(client, event, granted, output)


def _within(patterns: list[str], user: str, project: str) -> list[str]:
    """The default scopes that a key may use. A key for one person says who that is, whatever their login."""
    people = [pattern for pattern in patterns if pattern.startswith("user:")]
    if len(people) == 1 and people != ["user:*"]:
        user = people[0]
    return [scope for scope in (user, project) if {scope, "*", scope.partition(":")[0] + ":*"} & set(patterns)]


def default_scopes(folder: Path) -> list[str]:
    """The user's login and the repository's name, which is the same from any of its folders."""
    folder = folder.absolute()
    root = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)
    login = getpass.getuser()
    person = f"{login}@{socket.gethostname()}" if login.lower() in STOCK_LOGINS else login
    return [f"user:{person}", f"project:{root.name or 'root'}"]


def _start(client: Client, event: Json, scopes: list[str], output: Json) -> None:
    """Also runs after compaction, when the same episode brings its working state back."""
    recall = client.context(scopes, episode=event["session_id"], token_budget=TOKEN_BUDGET, actor=_actor(event))
    _add_context(event, recall, output)


def _prompt(client: Client, event: Json, scopes: list[str], output: Json) -> None:
    if query := text_of(event["prompt"]).strip()[-MAX_QUERY_LENGTH:]:
        _add_context(event, client.recall(query, scopes, token_budget=TOKEN_BUDGET, actor=_actor(event)), output)
    bookmark = Bookmark.load(event["session_id"])
    if bookmark.unreported_job and shapes.is_finished(job := client.job(bookmark.unreported_job)):
        bookmark.unreported_job = None
        bookmark.save()
        if notice := shapes.job_notice(job):
            output["systemMessage"] = f"Memory Admin: {notice}"


def _retain(client: Client, event: Json, scopes: list[str], output: Json) -> None:
    """Adds no output, because context given on Stop would make Claude carry on."""
    bookmark = Bookmark.load(event["session_id"])
    transcript = Path(event["transcript_path"]).expanduser()
    messages, bookmark.offset = read_turns(transcript, bookmark.offset, event.get("last_assistant_message"))
    try:
        if messages:
            job = client.retain(messages, scopes[0], event["session_id"], actor=_actor(event))
            bookmark.unreported_job = job["job_id"]
    except Refused as refusal:
        # These turns would be refused again, and would take every later one with them.
        if refusal.status in (413, 422):
            bookmark.save()
        raise
    bookmark.save()


HANDLERS = {"SessionStart": _start, "UserPromptSubmit": _prompt, "Stop": _retain}


def _actor(event: Json) -> shapes.Actor:
    return {"agent": "claude-code", "run": event["session_id"]}


def _add_context(event: Json, recall: shapes.Recall, output: Json) -> None:
    if recall["card"]:
        output["hookSpecificOutput"] = {"hookEventName": event["hook_event_name"], "additionalContext": recall["card"]}


def _report(cause: str) -> str:
    message = f"Memory Admin is not in use: {cause}"
    print(message, file=sys.stderr)
    return message
