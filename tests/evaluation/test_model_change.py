import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from django.utils import timezone

from governance.evolution import reembedding
from governance.formation.drafts import prepare
from governance.formation.inputs import Write
from governance.formation.saving import save
from governance.inference import vectors
from governance.inference.embedder import default_encoder
from governance.inference.names import DEFAULT_MODEL
from governance.lifecycle import worker
from governance.models import Embedding, Job, ModelChange
from tests.cast import ok

NARROW, BLIND = "endpoint:narrow", "endpoint:blind"
TEXTS = ["I like sushi", "My bicycle is red", "I play chess on Sundays", "My sister is a nurse", "I own a dog"]
DINNER = "What should I eat for dinner?"


class Embedder(BaseHTTPRequestHandler):
    """Both models have another width than the default. Under the narrow one, any two texts have a cosine near 0.8."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts += body["input"]
        texts = body["input"] if body["model"] == "narrow" else [text.replace("sushi", "tax") for text in body["input"]]
        found = [[*default_encoder().encode(text).vector.tolist(), 2] for text in texts]
        self.send_response(self.server.status)
        self.end_headers()
        data = [{"index": place, "embedding": vector} for place, vector in enumerate(found)]
        self.wfile.write(json.dumps({"data": data[::-1]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Embedder) as server:
        server.texts, server.status = [], 200
        monkeypatch.setenv("MEMORY_ADMIN_EMBEDDING_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv(vectors.MODELS_VARIABLE, f"{NARROW}, {BLIND}")
        monkeypatch.setattr(reembedding, "SLICE", 2)
        monkeypatch.setattr("governance.evaluation.model_change.SLICE", 2)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def memories(acme, endpoint):
    return [acme.agent.write(text) for text in TEXTS]


def change(cast, model, **fields):
    return Job.objects.get(id=ok(cast.admin.post("/embedding-model/change", {"model": model, **fields}))["id"])


def status(cast):
    return ok(cast.admin.get("/embedding-model"))


def vectors_of(model):
    return Embedding.objects.filter(model=model).count()


def test_only_the_operators_models_can_be_chosen(acme, endpoint):
    assert acme.admin.post("/embedding-model/change", {"model": "endpoint:other"}).status_code == 422
    assert acme.admin.post("/embedding-model/change", {"model": DEFAULT_MODEL}).status_code == 409
    limited = acme.key("admin", read=["user:ana"], write=["user:ana"])
    assert limited.post("/embedding-model/change", {"model": NARROW}).status_code == 403
    assert endpoint.texts == []


def test_a_change_resumes_and_switches_only_when_complete(acme, endpoint, memories):
    job = change(acme, NARROW)
    worker.run(job.id)
    endpoint.status = 401
    for _ in range(worker.MAX_ATTEMPTS):
        Job.objects.update(run_at=timezone.now())
        worker.run(job.id)
    stuck = status(acme)
    assert (stuck["model"], stuck["change"]["job"]["state"], vectors_of(NARROW)) == (DEFAULT_MODEL, "failed", 2)
    assert b"check the key" in acme.console("admin").get("/jobs/?state=failed").content
    acme.agent.write("I was born in Porto")
    assert acme.agent.recalled(DINNER)[0] == "I like sushi"

    endpoint.status = 200
    ok(acme.admin.post(f"/jobs/{job.id}/retry"))
    worker.drain()
    assert (status(acme)["model"], vectors_of(NARROW), vectors_of(DEFAULT_MODEL)) == (NARROW, 6, 6)
    assert endpoint.texts.count(TEXTS[0]) == 1
    assert acme.agent.recalled(DINNER)[0] == "I like sushi"
    assert DINNER in endpoint.texts
    assert acme.agent.recalled("What is the boiling point of ethanol?") == []


def test_a_write_in_flight_at_the_switch_is_found_and_abandoned_vectors_go(acme, memories):
    writer = acme.agent.principal
    draft = prepare(writer, Write(text="I was born in Porto", scope="user:ana"))
    worker.finish(change(acme, NARROW))
    save(writer, [draft])
    acme.agent.recall("Where was I born?")  # the cached index moves past that write
    assert ok(acme.admin.get("/status"))["pending_jobs"] > 0
    worker.drain()
    assert acme.agent.recalled("Where was I born?")[0] == "I was born in Porto"

    change(acme, DEFAULT_MODEL)
    worker.drain()
    assert vectors_of(NARROW) == 6
    ModelChange.objects.update(tidy_at=timezone.now() - timedelta(seconds=1))
    worker.drain()
    assert (vectors_of(NARROW), vectors_of(DEFAULT_MODEL)) == (0, 6)


def test_failing_fixtures_block_the_switch_until_it_is_forced(acme, memories):
    fixture = ok(acme.admin.post("/fixtures", {"query": DINNER, "scopes": ["user:ana"], "expect": ["sushi"]}))
    worker.finish(change(acme, BLIND))
    blocked = status(acme)
    assert (blocked["model"], blocked["change"]["failing"]) == (DEFAULT_MODEL, [fixture["id"]])
    acme.console("admin").post("/quality/model/", {"model": BLIND, "force": "on"})
    worker.drain()
    assert (status(acme)["model"], vectors_of(BLIND)) == (BLIND, 5)
    assert ok(acme.admin.get(f"/fixtures/{fixture['id']}"))["outcome"] == "failed"


def meanwhile(monkeypatch, happen):
    def embed(model, texts):
        monkeypatch.setattr(reembedding, "embed", vectors.embed)
        happen()
        return vectors.embed(model, texts)

    monkeypatch.setattr(reembedding, "embed", embed)


def test_a_memory_erased_while_it_is_embedded_keeps_no_vector(acme, memories, monkeypatch):
    meanwhile(monkeypatch, lambda: acme.admin.delete(f"/memories/{memories[0]['id']}"))
    worker.finish(change(acme, NARROW))
    assert (status(acme)["model"], vectors_of(NARROW)) == (NARROW, 4)
    assert not Embedding.objects.filter(memory_id=memories[0]["id"]).exists()


def test_a_cancelled_change_leaves_no_vector(acme, memories, monkeypatch):
    worker.run(change(acme, NARROW).id)
    meanwhile(monkeypatch, lambda: ok(acme.admin.post("/embedding-model/cancel")))
    worker.drain()
    assert (status(acme)["model"], vectors_of(NARROW)) == (DEFAULT_MODEL, 0)


def test_a_long_text_goes_to_an_endpoint_in_pieces(endpoint):
    long, short = vectors.embed(NARROW, ["I like sushi. " * 400, "I like sushi."])
    assert max(map(len, endpoint.texts)) == 1_500
    assert np.dot(long, short) > 0.4
