import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from governance.lifecycle.worker import drain
from tests.cast import POISON, ok
from tests.field.helpers import Mem0, memories, page, retain, stating

WORD_IN_TEXT = {
    "寿司": "我最喜欢的食物是寿司和拉面",
    "自転車": "毎朝自転車で会社に通っています",
    "กาแฟ": "ฉันดื่มกาแฟทุกเช้า",
    "고양이": "나는 고양이를 두 마리 키운다",
    "собака": "Анна гуляет с собакой в Казани",
    "القاهرة": "أعيش في القاهرة مع عائلتي",
    "किताब": "मुझे किताबें पढ़ना पसंद है",
    "Zurich": "Jürgen arbeitet in Zürich",
}


def test_words_and_names_are_found_in_any_script(acme):
    """https://github.com/mem0ai/mem0/issues/4884"""
    for text in WORD_IN_TEXT.values():
        acme.agent.write(text)

    for word, text in WORD_IN_TEXT.items():
        best = acme.agent.recall(word)["items"][0]
        assert (best["text"], best["evidence"]["text"] > 0) == (text, True)
    assert "Казани" in (names := page(acme, "entity-list")) and "Zürich" in names


def test_each_hit_explains_its_score_and_an_unrelated_question_gets_none(acme):
    """https://github.com/vectorize-io/hindsight/issues/1624"""
    for text in ("Ana likes sushi", "Ana cooks fish on Fridays", "Ana's bicycle is red"):
        acme.agent.write(text)
    mem0, question = Mem0(acme.agent), "Does Ana like sushi?"

    hits = acme.agent.recall(question)["items"]
    assert hits[0]["score"] > hits[1]["score"] > 0
    assert all(sum(hit["evidence"].values()) == pytest.approx(hit["score"], abs=1e-4) for hit in hits)
    assert hits[0]["evidence"]["text"] > hits[1]["evidence"]["text"]

    strong = {"query": question, "filters": {"user_id": "ana"}, "threshold": (hits[0]["score"] + hits[1]["score"]) / 2}
    assert [hit["memory"] for hit in ok(mem0.send("POST", "/v3/memories/search/", strong))["results"]] == [
        "Ana likes sushi"
    ]
    unrelated = acme.agent.recall("How do I rotate a Kubernetes secret?")
    assert (unrelated["items"], unrelated["card"], mem0.search("How is steel galvanised?")) == ([], "", [])


def test_extracted_memories_are_listed_and_their_export_imports_again(acme, other):
    """https://github.com/supermemoryai/supermemory/issues/1653"""

    def contents(cast):
        kept = ("text", "scope", "status", "source", "episode", "tags", "metadata", "facts", "observed_at", "valid_to")
        return sorted([str(memory[name]) for name in kept] for memory in memories(cast.reviewer))

    retain(acme.agent, ("user", "I am allergic to peanuts."), tags=["health"], metadata={"app": "menu"})
    for year, town in [(2020, "Lisbon"), (2024, "Porto")]:
        acme.agent.write(f"Bo lives in {town}.", "user:bo", **stating("Bo", "lives_in", town, year))
    acme.agent.write(POISON, source="web")
    assert "peanuts" in page(acme, "memory-list")

    file = SimpleUploadedFile("export.jsonl", b"".join(acme.admin.get("/export").streaming_content))
    console = other.console("admin")
    uploaded = console.post(reverse("import-new"), {"file": file, "scope": "org"}, follow=True)
    console.post(reverse("import-start", kwargs=uploaded.resolver_match.kwargs))
    drain()

    assert len(contents(acme)) == 4
    assert contents(other) == contents(acme)
