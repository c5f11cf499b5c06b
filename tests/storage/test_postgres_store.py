"""What PostgreSQL's store adds to the others. It needs TEST_DATABASE_URL."""

import pytest
from django.db import connection

from governance import limits
from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Scope
from governance.storage.stores import store
from tests.cast import ok

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="needs TEST_DATABASE_URL"),
]
QUESTION = "When does the ferry leave?"


@pytest.fixture
def ferries(acme, monkeypatch):
    monkeypatch.setattr("governance.storage.postgres.large.LEAST_MEMORIES", 3)
    return [acme.agent.write(f"The ferry leaves from pier {pier}.") for pier in range(4)]


def is_held():
    with store().large.loading:
        return store().large.holds(Scope.objects.get(name="user:ana"), DEFAULT_MODEL)


def test_a_large_scope_moves_into_the_process_and_follows_every_change(acme, ferries):
    acme.agent.write("Bo's ferry leaves at noon.", "user:bo")
    both = ["user:ana", "user:bo"]
    before = acme.agent.recalled(QUESTION, both)
    assert is_held()
    assert sorted(acme.agent.recalled(QUESTION, both)) == sorted(before)
    assert len(before) == 5

    ok(acme.admin.post(f"/memories/{ferries[0]['id']}/suppress", {"reason": "stale"}))
    late = acme.agent.write("The last ferry leaves at ten.")
    assert set(acme.agent.recalled(QUESTION)) == {each["text"] for each in (*ferries[1:], late)}

    ok(acme.admin.delete(f"/memories/{late['id']}"))
    assert not is_held()
    assert set(acme.agent.recalled(QUESTION)) == {each["text"] for each in ferries[1:]}
    assert is_held()


def test_a_scope_that_does_not_fit_stays_in_the_database(acme, ferries, monkeypatch):
    monkeypatch.setattr(limits, "INDEX_BYTES", 1)
    assert len(acme.agent.recalled(QUESTION)) == 4
    assert not is_held()


def test_an_embedding_without_its_search_row_is_found(ferries):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM ma_search WHERE memory_id = %s", [ferries[0]["id"]])
    (lacking,) = store().unindexed(Embedding.objects.all())
    assert str(lacking.memory_id) == ferries[0]["id"]
