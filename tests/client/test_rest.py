import asyncio
import inspect
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest
import urllib3

from memory_admin.client import AsyncClient, Client, MemoryAdminError, Refused, Unavailable, is_held, shapes
from tests.cast import POISON
from tests.client.helpers import DINNER, SUSHI, run_async, texts


def test_importing_the_client_and_hook_loads_nothing_heavy():
    code = "import sys, memory_admin.client.claude_code; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "memory_admin.client.rest" in loaded
    assert not {"django", "celery", "governance", "pydantic", "asyncio", "mcp"} & set(loaded)


def test_a_memory_is_written_recalled_rated_and_forgotten(client, scope):
    when = datetime(2026, 3, 1, 12, tzinfo=UTC)
    memory = client.remember(SUSHI, scope, tags=["food"], observed_at=when)
    assert datetime.fromisoformat(client.get(memory["id"])["observed_at"]) == when

    recall = client.recall(DINNER, scope, tags=["food"])
    assert set(recall["items"][0]) == set(shapes.Hit.__annotations__)
    client.feedback(recall["recall_id"], memory["id"], "helpful")
    assert SUSHI in client.context([scope])["card"]
    assert scope in client.scopes()

    assert client.forget(memory["id"])["status"] == "forgotten"
    assert client.recall(DINNER, scope)["card"] == ""


def test_a_held_write_is_reported(client, scope, caplog):
    memory = client.remember(POISON, scope, source="web")
    assert is_held(memory)
    assert f"Held for review (quarantined, case {memory['case_id']})" in caplog.text


def test_a_list_follows_its_pages(client, scope, monkeypatch):
    monkeypatch.setattr("memory_admin.client.rest.PAGE_SIZE", 2)
    colours = [f"The {thing} is blue" for thing in ("boat", "car", "door", "kite", "van")]
    client.remember_many([{"text": text, "scope": scope} for text in colours])
    assert texts(client, scope) == colours


def test_a_write_whose_answer_is_lost_is_retried_and_stored_once(client, served, scope, stand_in):
    statuses = []

    def lose_the_first_answer(request, body):
        answer = urllib3.request("POST", served.url + request.path, body=body, headers=dict(request.headers))
        statuses.append(answer.status)
        return (answer.status, answer.data) if len(statuses) > 1 else None

    with stand_in(lose_the_first_answer) as url:
        # An event that names no time is a new memory each time that it is sent.
        Client(url, served.keys["agent"]).remember("Ana ordered sushi", scope, type="episodic")
    assert len(statuses) == 2
    assert texts(client, scope) == ["Ana ordered sushi"]


def test_only_passing_faults_are_retried(stand_in):
    statuses = iter([503, 429, 422, 200])
    with stand_in(lambda *_: (next(statuses), b'{"detail": "the cause"}')) as url:
        with pytest.raises(Refused, match="the cause"):
            Client(url, "key", retries=5).remember("text", "org")
        assert next(statuses) == 200


def test_a_silent_server_times_out(stand_in):
    released = threading.Event()
    with stand_in(lambda *_: released.wait() and None) as url:
        with pytest.raises(Unavailable, match="timed out"):
            Client(url, "key", timeout=0.05, retries=0).recall("text", "org")
        released.set()


def test_an_answer_from_something_else_is_named(stand_in):
    with stand_in(lambda *_: (200, b"<html>Sign in</html>")) as url, pytest.raises(Unavailable, match="Check the URL"):
        Client(url, "key").recall("text", "org")


def test_a_newcomers_addresses_work_or_are_explained(served, dead_url):
    assert Client(f"{served.url}/api/v1/", served.keys["agent"]).me()["role"] == "agent"
    with pytest.raises(Refused, match="the server's root"):
        Client(f"{served.url}/console", served.keys["agent"]).me()
    with pytest.raises(Unavailable, match=r"refused\. Check that the server is running"):
        Client(dead_url, "key", retries=0).me()


def test_refusals_name_their_cause(served, narrow_key):
    with pytest.raises(Refused, match="user:other") as refusal:
        Client(served.url, narrow_key).recall(DINNER, "user:other")
    assert refusal.value.status == 403
    with pytest.raises(Refused, match="UUID"):
        Client(served.url, narrow_key).forget("../erasures?")


@pytest.mark.parametrize(
    ("url", "key", "cause"),
    [("", "key", "MEMORY_ADMIN_URL"), ("host:80", "key", "http://"), ("http://h", "a\nb", "key")],
)
def test_bad_settings_are_named(url, key, cause):
    with pytest.raises(MemoryAdminError, match=cause):
        Client(url, key)


def test_the_async_client_has_every_call(served, scope):
    async def use():
        async with AsyncClient(served.url, served.keys["agent"]) as client:
            calls = {name for name in vars(Client) if not name.startswith("_")} - {"close", "post", "with_limits"}
            assert [name for name in calls if not inspect.iscoroutinefunction(getattr(client, name))] == []
            await asyncio.gather(*(client.remember(SUSHI, scope) for _ in range(4)))
            return await client.memories(scope=scope)

    assert [memory["text"] for memory in run_async(use())] == [SUSHI]
