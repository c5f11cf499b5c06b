"""Each stated limit is a refusal that names it, and costs little."""

import time
import tracemalloc
from contextlib import contextmanager

import orjson
import pytest

from governance.errors import TooLarge
from governance.files import archives
from governance.models import Memory
from governance.transfer.importing import import_now
from tests.cast import ok
from tests.oversized import FILES, MB, REQUESTS, WRITE, nested
from tests.transfer.samples import feed_of, zipped


@contextmanager
def capped(megabytes, cpu_seconds=3):
    """The caps are several times what a refusal takes, and far below what reading the input through would."""
    started = time.thread_time()
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * MB
    finally:
        tracemalloc.stop()
    assert time.thread_time() - started < cpu_seconds


def test_a_request_past_a_limit(acme):
    caller = acme.admin
    ok(caller.get("/me"))
    for name, (path, build, words) in REQUESTS.items():
        body = orjson.dumps(build(MB))
        with capped(megabytes=30 + 2 * len(body) / MB):
            answer = caller.client.post(f"/api/v1{path}", body, "application/json")

        assert answer.status_code == (413 if name == "body" else 422), name
        assert words in answer.json()["detail"], name
        assert len(answer.content) < 1000, name
    assert not Memory.objects.exists()


def test_a_request_at_the_limits_is_taken(acme):
    metadata = {"deep": nested(15), "wide": "b" * 32_000}
    acme.agent.write("Ana rows", "user:" + "a" * 200, metadata=metadata, tags=[f"{each:200}" for each in range(100)])

    assert acme.agent.recalled("Who rows?", ["user:" + "a" * 200] * 100, k=200) == ["Ana rows"]


@pytest.mark.parametrize("name", [name for name in FILES if name != "zip, files"])
def test_a_file_past_a_limit(acme, name):
    file_name, build, words = FILES[name]
    content, operator = build(), acme.operator
    with capped(megabytes=20 + 3 * len(content) / MB), pytest.raises(TooLarge, match=words):
        import_now(operator, feed_of(content, file_name), "user:ana")


def test_an_archive_of_too_many_files(monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(TooLarge, match="limit of 2 files"):
        feed_of(zipped(dict.fromkeys("abc", "")))


def test_a_key_over_its_rate(acme):
    acme.set_policy(requests_per_minute=1)
    answers = [acme.agent.get("/me") for _ in range(3)]  # The minute may turn once.
    refused = next(answer for answer in answers if answer.status_code == 429)

    assert "rate of 1 requests a minute" in refused.json()["detail"] and refused["Retry-After"]


def test_a_body_with_no_content_length(served):
    body = orjson.dumps(WRITE)
    with served.api() as api:
        assert api.post("/memories", content=iter([body[:9], body[9:]])).status_code == 201
        refused = api.post("/memories", content=iter([body, *[b" " * MB] * 20]))

    assert refused.status_code == 413 and "limit of 20971520 bytes" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("limit=201", "less than or equal to 200"),
        ("cursor=abc", "cursor"),
        ("scopes=user:ana", "scopes: unknown query parameter"),
        ("scope=user:ana&scope=user:bo", "scope: takes one value"),
        ("&".join(["limit=1"] * 1001), "too many query parameters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_list_refuses_what_it_would_misread(acme, query, words):
    answer = acme.agent.request("GET", f"/memories?{query}")

    assert answer.status_code == 422 and words in answer.json()["detail"]


@pytest.mark.parametrize("moment", [2024, "2024", "20240315", True])
def test_a_year_is_not_read_as_seconds(acme, moment):
    answer = acme.agent.post("/memories", WRITE | {"observed_at": moment})

    assert answer.status_code == 422 and "like 2024-03-31" in answer.json()["detail"]
