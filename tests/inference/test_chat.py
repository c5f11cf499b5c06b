import pytest
from pydantic import BaseModel

from governance.errors import Unavailable
from governance.inference.chat import configured_chat
from tests.llm_stand_in import Reply, says, stand_in


class Verdict(BaseModel):
    agrees: bool


def test_the_environment_configures_the_model(monkeypatch):
    with stand_in(says(" Hello ")) as server:
        monkeypatch.setenv("MEMORY_ADMIN_LLM_URL", server.url)
        monkeypatch.setenv("MEMORY_ADMIN_LLM_MODEL", "small")
        monkeypatch.setenv("MEMORY_ADMIN_LLM_KEY", "secret")
        chat = configured_chat()
        assert chat.complete("Be brief.", "Hi") == "Hello"
    [request] = server.requests
    assert request["path"] == "/v1/chat/completions"
    assert (request["model"], request["authorization"]) == ("small", "Bearer secret")
    assert [message["content"] for message in request["messages"]] == ["Be brief.", "Hi"]
    assert "secret" not in repr(chat)


def test_half_a_configuration_is_refused(monkeypatch):
    monkeypatch.delenv("MEMORY_ADMIN_LLM_URL", raising=False)
    monkeypatch.delenv("MEMORY_ADMIN_LLM_MODEL", raising=False)
    assert configured_chat() is None
    monkeypatch.setenv("MEMORY_ADMIN_LLM_MODEL", "small")
    with pytest.raises(Unavailable, match="MEMORY_ADMIN_LLM_URL"):
        configured_chat()


FAILURES = [
    (Reply("private", 500), "HTTP 500"),
    (Reply("private", 429), "rate limit"),
    (Reply("<html>private"), "not in the form"),
    (Reply({"choices": []}), "not in the form"),
    (says("private prose"), "not in the form"),
    (says({"agrees": "private"}), "not in the form"),
    (says(""), "empty"),
    (says('{"agrees": true}', "length"), "ran out of tokens"),
]


@pytest.mark.parametrize(("failure", "cause"), FAILURES)
def test_a_failure_is_retried_and_then_named_without_quoting_the_reply(failure, cause):
    with stand_in(failure, says('```json\n{"agrees": true}\n```'), failure) as server:
        assert server.chat.structured("Judge.", "Text", Verdict) == Verdict(agrees=True)
        with pytest.raises(Unavailable, match=cause) as caught:
            server.chat.structured("Judge.", "Text", Verdict)
    assert len(server.requests) == 2 + 3
    assert "private" not in str(caught.value)


def test_a_silent_server_times_out():
    with stand_in(Reply(delay=1), timeout=0.05) as server, pytest.raises(Unavailable, match=r"timed out.*attempts: 3"):
        server.chat.complete("", "Hi")


def test_a_stopped_server_is_named():
    with stand_in(says("Hello")) as server:
        pass
    with pytest.raises(Unavailable, match="could not be reached"):
        server.chat.complete("", "Hi")


def test_a_wrong_key_is_not_retried():
    with stand_in(Reply(status=401)) as server, pytest.raises(Unavailable, match="check the key"):
        server.chat.complete("", "Hi")
    assert len(server.requests) == 1


@pytest.mark.parametrize(("header", "wait"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", 0)])
def test_retry_after_sets_the_wait(monkeypatch, header, wait):
    waits = []
    monkeypatch.setattr("governance.inference.endpoint.time.sleep", waits.append)
    with stand_in(Reply(status=429, headers={"Retry-After": header}), says("Hello")) as server:
        assert server.chat.complete("", "Hi") == "Hello"
    assert waits == [wait]


def test_a_long_retry_after_does_not_hold_up_the_worker():
    with stand_in(Reply(status=429, headers={"Retry-After": "3600"})) as server, pytest.raises(Unavailable):
        server.chat.complete("", "Hi")
    assert len(server.requests) == 1
