"""The chat client against a real llama.cpp server. It is not part of the suite; with llama-server on the PATH, run

pytest tests/live_llm/check_llama_cpp.py
"""

import socket
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime

import httpx2
import pytest

from governance.errors import Unavailable
from governance.formation.extract import Message, extract
from governance.inference.chat import ChatModel
from governance.inference.endpoint import Endpoint
from tests.live_llm.small_model import write_gguf

KEY = "local-test-key"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(model)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--port {port} --api-key {KEY} --ctx-size 4096 --parallel 1 --threads 1 --temp 0 --repeat-penalty 1.1"
    with subprocess.Popen(["llama-server", "--model", model, *options.split()]) as server:
        try:
            wait_until_healthy(server, port)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
    model.unlink()


def wait_until_healthy(server, port):
    while server.poll() is None:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"http://127.0.0.1:{port}/health").is_success:
                return
        time.sleep(0.2)
    pytest.fail("llama-server stopped")


def test_it_completes(url):
    chat = ChatModel(Endpoint(url, KEY), "small")
    assert "Paris" in chat.complete("Answer in one short sentence.", "What is the capital of France?")


def test_a_wrong_key_is_named(url):
    with pytest.raises(Unavailable, match="check the key"):
        ChatModel(Endpoint(url, "wrong"), "small").complete("", "Hello")


def test_a_reply_that_is_cut_short_is_refused(url):
    with pytest.raises(Unavailable, match="ran out of tokens"):
        ChatModel(Endpoint(url, KEY, attempts=1), "small", reply_tokens=3).complete("", "Tell me a long story.")


def test_it_extracts_a_memory_with_its_evidence(url):
    content = "I am allergic to peanuts."
    chat = ChatModel(Endpoint(url, KEY, timeout=300, attempts=1), "small", reply_tokens=1000)
    found = extract([Message("user", content, datetime(2026, 3, 4, tzinfo=UTC), "Ana")], chat=chat)
    assert found.memories, found
    assert "peanuts" in found.memories[0].text
    assert found.memories[0].spans == [(0, 0, len(content))]
