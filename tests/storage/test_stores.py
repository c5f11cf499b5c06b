"""What every store must do. It runs on SQLite, on TEST_DATABASE_URL, or on the Oracle server at ORACLE_TEST_DSN."""

from datetime import timedelta
from uuid import UUID

import numpy as np
import pytest
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from governance.access.scopes import lock_scopes
from governance.audit.seal import seal
from governance.inference.names import DEFAULT_MODEL
from governance.lifecycle import states
from governance.models import AuditEvent, Checkpoint, Embedding, Memory, Scope, Status
from governance.recall import search
from governance.recall.inputs import RecallRequest
from governance.recall.ranking import Weights, ask, rank
from governance.storage import pooled
from governance.storage.stores import store
from governance.storage.terms import quantise
from tests.cast import ok

# Oracle Text indexes a row when it is committed.
pytestmark = pytest.mark.django_db(transaction=True)
on_servers = pytest.mark.skipif(connection.vendor == "sqlite", reason="needs TEST_DATABASE_URL or ORACLE_TEST_DSN")

QUESTION = "When does the ferry leave?"
ANSWER = "Boats sail at noon."


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    """So that a few dozen memories are more than a pool holds."""
    monkeypatch.setattr(pooled, "LEAST_LEADERS", 1)


def write_crowd(cast, scope="user:ana", **fields):
    """Each matches QUESTION better than ANSWER does."""
    items = [{"text": f"The ferry leaves from pier {pier}.", "scope": scope, **fields} for pier in range(25)]
    ok(cast.agent.post("/memories/batch", {"items": items}))
    return Memory.objects.filter(scope__name=scope, tenant=cast.tenant).select_related("scope")


def suppress(cast, memories):
    with transaction.atomic():
        states.change(cast.operator, list(memories), Status.SUPPRESSED, states.Why("stale"))


def test_better_matches_elsewhere_take_no_place(acme, other):
    write_crowd(acme, "user:bo")
    write_crowd(other)
    acme.agent.write(ANSWER)

    assert acme.agent.recalled(QUESTION, k=1) == [ANSWER]
    assert len(acme.agent.recalled(QUESTION, ["user:ana", "user:bo"], k=26)) == 26


@pytest.mark.parametrize("only", [{"type": "procedural"}, {"tags": ["sea"]}, {"metadata": {"port": 1}}])
def test_a_filter_applies_before_the_limit(acme, only):
    write_crowd(acme)
    acme.agent.write(ANSWER, **only)
    asked = {"types": [only["type"]]} if "type" in only else only

    assert acme.agent.recalled(QUESTION, k=1, **asked) == [ANSWER]


def test_state_applies_before_the_limit_and_follows_changes(acme):
    suppress(acme, write_crowd(acme))
    acme.agent.write(ANSWER)

    assert acme.agent.recalled(QUESTION, k=1) == [ANSWER]


def test_validity_applies_before_the_limit(acme):
    long_ago, then, lately = (timezone.now() - timedelta(days=days) for days in (30, 20, 10))
    write_crowd(acme, observed_at=lately)
    acme.agent.write(ANSWER, observed_at=long_ago, valid_to=lately)

    assert acme.agent.recalled(QUESTION, k=1, as_of=then) == [ANSWER]
    assert ANSWER not in acme.agent.recalled(QUESTION, k=30)


def test_a_rare_word_outweighs_common_ones(acme):
    write_crowd(acme)
    acme.agent.write("Invoice zx81q is still unpaid.")

    assert "Invoice zx81q is still unpaid." in acme.agent.recalled("ferry leaves pier zx81q", k=2)


def test_the_pool_holds_neighbouring_turns_links_and_a_memory_to_explain(acme):
    write_crowd(acme)
    acme.agent.write("Which cheese goes with the tart?", episode="chat")
    reply, stray = acme.agent.write("That one.", episode="chat"), acme.agent.write("Mars is red.")
    linked = acme.agent.write("Call the plumber.")
    acme.agent.write("Cheese tart needs gruyere.", links=[{"memory_id": linked["id"]}])
    asked = search.begin(acme.operator, RecallRequest(query="cheese tart", scopes=["user:ana"], k=2))

    with store().candidates(asked.scopes, asked.model, asked.question, 2) as (index,):
        assert {reply["id"], linked["id"]} <= set(index.rows)
    assert search.why(asked, UUID(stray["id"])).eligible
    assert search.why(asked, UUID(linked["id"])).evidence["graph"] > 0


def test_a_repeat_that_adds_a_tag_is_found_by_it(acme):
    acme.agent.write(ANSWER)
    acme.agent.write(ANSWER, tags=["sea"])

    assert acme.agent.recalled(QUESTION, tags=["sea"]) == [ANSWER]


def test_a_second_model_may_have_another_width(acme):
    memories = list(write_crowd(acme))
    directions = np.eye(len(memories), dtype=np.float32)
    with transaction.atomic():
        (revision,) = lock_scopes([memories[0].scope]).values()
        Memory.objects.update(revision=revision)
        pairs = zip(memories, map(quantise, directions), strict=True)
        store().save([Embedding.objects.create(memory=each, model="narrow", vector=vector) for each, vector in pairs])
    question = ask("anything", directions[7], now=timezone.now())

    with store().candidates([Scope.objects.get()], "narrow", question, 1) as indexes:
        (best,) = rank(indexes, question, weights=Weights(), linked=store().linked, limit=1)
    assert best.id == str(memories[7].id)


def test_nearest_keeps_to_active_memories_of_one_type(acme):
    first, second, third, *_ = write_crowd(acme)
    acme.agent.write(first.text, type="episodic")
    suppress(acme, [second])
    scope, vector = Scope.objects.get(), bytes(first.embeddings.get(model=DEFAULT_MODEL).vector)

    found = store().nearest(scope, vector, "semantic", 30)
    assert len(found) == 24
    assert found[0] == (str(first.id), pytest.approx(1, abs=1e-3))
    assert found == sorted(found, key=lambda pair: -pair[1])
    among = store().nearest(scope, vector, "semantic", 30, {str(second.id), str(third.id)})
    assert [key for key, _ in among] == [str(third.id)]


def test_words_and_tags_are_matched_as_text(acme):
    acme.agent.write("Sorted. " * 400 + "CRÈME is 100% fat", tags=['a "b"', "é"])
    acme.agent.write("Creme is 100 g", tags=["a"])
    memories = Memory.objects.all()

    found = [store().containing(memories, words).count() for words in ("crème FAT", "100%", "100", "1_0")]
    assert found == [1, 1, 2, 0]
    assert [store().tagged(memories, tag).count() for tag in ('a "b"', "é", "a", "b", "A")] == [1, 1, 1, 0, 0]


@on_servers
def test_a_search_row_goes_with_its_embedding(acme):
    write_crowd(acme)
    Embedding.objects.exclude(id=Embedding.objects.earliest("id").id).delete()

    with connection.cursor() as cursor:
        cursor.execute("SELECT COUNT(*) FROM ma_search")
        assert cursor.fetchone()[0] == 1


@on_servers
@pytest.mark.parametrize("model", [AuditEvent, Checkpoint])
def test_sealed_rows_refuse_update_and_delete(acme, model):
    acme.agent.write(ANSWER)
    seal(acme.tenant.id)

    for change in (lambda: model.objects.update(seq=None if model is AuditEvent else 0), model.objects.all().delete):
        with pytest.raises(DatabaseError, match="Sealed audit rows"):
            change()


def test_numbers_in_metadata_come_back_as_they_were_sent(acme):
    metadata = {"huge": 1e30, "tiny": 1e-30, "whole": 2**63 + 1}
    acme.agent.write(ANSWER, metadata=metadata)

    assert acme.agent.recall(QUESTION, metadata=metadata)["items"][0]["metadata"] == metadata
