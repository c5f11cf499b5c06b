import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from governance.errors import Unavailable
from governance.inference.chat import configured_chat
from governance.inference.endpoint import Declined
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
    assert request["store"] is False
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
    (Reply({"choices": ["private"]}), "not in the form"),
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


def test_a_silent_server_times_out_and_is_left_to_rest_and_then_asked_again():
    with stand_in(Reply(delay=5), says("Hello"), timeout=0.5) as server:
        with pytest.raises(Unavailable, match="timed out after"):
            server.chat.complete("", "Hi")
        with pytest.raises(Unavailable, match="left to rest"):
            server.chat.complete("", "Hi")
        assert len(server.requests) == 1
        time.sleep(0.5)
        assert server.chat.complete("", "Hi") == "Hello"


def test_after_a_rest_only_one_call_waits_to_see_whether_the_server_is_back():
    with stand_in(Reply(delay=5), timeout=0.5) as server, ThreadPoolExecutor(4) as threads:
        with pytest.raises(Unavailable):
            server.chat.complete("", "Hi")
        time.sleep(0.5)
        calls = [threads.submit(server.chat.complete, "", "Hi") for _ in range(4)]
        assert sum("left to rest" in str(call.exception()) for call in calls) == 3


@pytest.mark.parametrize("part", ["headers", "body"])
def test_a_reply_that_trickles_for_ever_is_cut_off_and_its_connection_closed(part):
    with stand_in(Reply(endless=part), timeout=0.5) as server:
        with pytest.raises(Unavailable, match="timed out"):
            server.chat.complete("", "Hi")
        assert server.hung_up.wait(10)


def test_a_huge_reply_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr("governance.inference.endpoint.LARGEST_REPLY_BYTES", 1000)
    with stand_in(says("x" * 2000)) as server, pytest.raises(Unavailable, match="more than 1,000 bytes"):
        server.chat.complete("", "Hi")


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"choices": [{"message": {"content": None, "refusal": "private"}, "finish_reason": "stop"}]}),
        says("Half a private sen", "content_filter"),
        Reply({"error": {"code": "content_filter", "message": "private"}}, 400),
        Reply({"error": {"code": "context_length_exceeded", "message": "private"}}, 400),
    ],
)
def test_a_declined_text_is_not_sent_again(reply):
    with stand_in(reply) as server, pytest.raises(Declined) as caught:
        server.chat.complete("", "Hi")
    assert len(server.requests) == 1
    assert "private" not in str(caught.value)


def test_a_spent_quota_is_not_taken_for_a_rate_limit():
    spent = Reply({"error": {"code": "insufficient_quota"}}, 429)
    with stand_in(spent) as server, pytest.raises(Unavailable, match="quota"):
        server.chat.complete("", "Hi")
    assert len(server.requests) == 1


def test_reasoning_is_not_taken_for_the_answer():
    with stand_in(says('<think>Perhaps {"agrees": false}.</think>\n{"agrees": true}')) as server:
        assert server.chat.structured("Judge.", "Text", Verdict) == Verdict(agrees=True)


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
    with stand_in(Reply(status=429, headers={"Retry-After": header}), says("Hello"), timeout=60) as server:
        assert server.chat.complete("", "Hi") == "Hello"
    assert waits == [wait]


def test_a_long_retry_after_does_not_hold_up_the_worker():
    with stand_in(Reply(status=429, headers={"Retry-After": "3600"})) as server:
        for cause in ("rate limit", "left to rest"):
            with pytest.raises(Unavailable, match=cause):
                server.chat.complete("", "Hi")
    assert len(server.requests) == 1
