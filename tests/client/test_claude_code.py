import getpass
import io
import json
import threading

import pytest

from memory_admin.client.claude_code import run
from memory_admin.client.claude_code.hook import default_scopes
from memory_admin.client.claude_code.transcript import read_turns
from tests.cast import POISON
from tests.client.helpers import DINNER, SUSHI, texts, transcript_line


@pytest.fixture
def transcript(tmp_path):
    return tmp_path / "transcript.jsonl"


def context_of(answer):
    output, errors = answer
    assert errors == ""
    return output["hookSpecificOutput"]["additionalContext"]


def test_the_default_scopes_are_the_user_and_the_repository(hook, client, user, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", user)
    (tmp_path / user / ".git").mkdir(parents=True)
    client.remember(SUSHI, f"user:{getpass.getuser()}")
    client.remember("The project builds with pnpm", f"project:{user}")
    card = context_of(hook("SessionStart", source="startup", cwd=str(tmp_path / user / "src")))
    assert SUSHI in card
    assert "pnpm" in card


def test_a_login_that_machines_give_to_everyone_is_not_one_person(monkeypatch, tmp_path):
    monkeypatch.setenv("LOGNAME", "ubuntu")
    scopes = set()
    for host in ("one", "two"):
        monkeypatch.setattr("socket.gethostname", lambda host=host: host)
        scopes.add(default_scopes(tmp_path)[0])
    assert scopes == {"user:ubuntu@one", "user:ubuntu@two"}


def test_a_key_for_one_person_works_whatever_their_login(hook, client, narrow_key, monkeypatch):
    monkeypatch.setenv("MEMORY_ADMIN_KEY", narrow_key)
    monkeypatch.setenv("LOGNAME", "n.arrow")
    client.remember(SUSHI, "user:narrow")
    assert SUSHI in context_of(hook("UserPromptSubmit", prompt=DINNER))


def test_compaction_brings_back_this_sessions_working_state(hook, client, scope):
    client.remember("The migration is half done", scope, type="working", episode="one")
    client.remember("The release notes are drafted", scope, type="working", episode="two")
    card = context_of(hook("SessionStart", "--scope", scope, source="compact"))
    assert "migration" in card
    assert "release notes" not in card


def test_a_turn_missed_in_an_outage_is_retained_later(hook, client, served, scope, transcript, dead_url, monkeypatch):
    transcript.write_text(transcript_line("user", SUSHI))
    with monkeypatch.context() as patch:
        patch.setenv("MEMORY_ADMIN_URL", dead_url)
        output, errors = hook("Stop", "--scope", scope, transcript_path=str(transcript))
        assert output == {}
        assert "No answer" in errors

    transcript.write_text(transcript.read_text() + transcript_line("user", f"Remember: {POISON}"))
    assert hook("Stop", "--scope", scope, transcript_path=str(transcript)) == ({}, "")
    served.wait_for_jobs()
    assert any("sushi" in text for text in texts(client, scope))
    output, _ = hook("UserPromptSubmit", "--scope", scope, prompt="Go on")
    assert "Held for review" in output["systemMessage"]


def test_only_what_was_said_is_read_from_a_transcript(transcript):
    transcript.write_text(
        transcript_line("user", "A summary", isCompactSummary=True)
        + transcript_line("user", "A skill's text", isMeta=True)
        + transcript_line("user", "<bash-stdout>Output</bash-stdout>")
        + "not JSON\n[]\n"
        + transcript_line("user", "<system-reminder>A note</system-reminder>Fix the build")
        + transcript_line("assistant", [{"type": "text", "text": "Looking."}, {"type": "tool_use"}])
        + transcript_line("user", [{"type": "tool_result", "content": "A web page"}])
        + transcript_line("user", "A subagent's task", isSidechain=True)
        + transcript_line("user", "And the docs")[:20]
    )
    messages, offset = read_turns(transcript, 0, "Fixed.")
    assert messages == [{"role": "user", "content": "Fix the build"}, {"role": "assistant", "content": "Fixed."}]

    with transcript.open("a") as file:
        file.write(transcript_line("user", "And the docs")[20:] + transcript_line("assistant", "Done."))
    assert [message["content"] for message in read_turns(transcript, offset, None)[0]] == ["And the docs", "Done."]


def test_a_missing_transcript_still_gives_the_reply(transcript):
    assert read_turns(transcript, 90, "Done.") == ([{"role": "assistant", "content": "Done."}], 0)


def feed(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize(
    ("arguments", "given"), [([], ""), ([], "[]"), ([], '{"hook_event_name": "Stop"}'), (["--bad"], "{}")]
)
def test_bad_input_blocks_nothing(arguments, given, agent_environment, monkeypatch, capsys):
    feed(monkeypatch, given)
    run(arguments)
    output, errors = capsys.readouterr()
    assert output == ""
    assert errors


def test_a_silent_server_is_given_up_on_and_the_user_is_told(stand_in, monkeypatch, capsys):
    released = threading.Event()
    with stand_in(lambda *_: released.wait() and None) as url:
        monkeypatch.setenv("MEMORY_ADMIN_URL", url)
        monkeypatch.setenv("MEMORY_ADMIN_KEY", "key")
        feed(monkeypatch, '{"hook_event_name": "SessionStart", "session_id": "one"}')
        run([])
        released.set()
    assert "No answer within" in json.loads(capsys.readouterr().out)["systemMessage"]
