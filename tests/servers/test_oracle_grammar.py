from tests.oracle import operations
from tests.oracle.grammar import rejected
from tests.oracle.recording import recording


def test_oracles_grammar_accepts_the_migrations_and_every_storage_operation(django_db_blocker):
    with django_db_blocker.unblock(), recording() as oracle:
        operations.everything(oracle)
    statements = {each.sql for each in oracle.sent}

    assert len(statements) > 150
    assert rejected(statements) == {}
