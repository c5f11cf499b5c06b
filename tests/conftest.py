import pytest
from django.db import connection, transaction
from hypothesis import settings

from tests.cast import Cast
from tests.server import Server
from tests.tampering import unguarded_audit_table

pytest_plugins = ["tests.browser"]
collect_ignore = ["servers"]  # they need servers or programs, and run when named: pytest tests/servers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_guards():
    """Django empties tables with TRUNCATE, which the audit tables and the search table do not allow."""

    def delete_everything(statements):
        with transaction.atomic(), unguarded_audit_table(), connection.cursor() as cursor:
            for table in connection.introspection.django_table_names(only_existing=True):
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
            if connection.vendor == "postgresql":
                cursor.execute("DELETE FROM ma_search")  # with triggers off, nothing cascades

    with pytest.MonkeyPatch.context() as patch:
        if connection.vendor != "sqlite":
            patch.setattr(connection.ops, "execute_sql_flush", delete_everything)
        yield


@pytest.fixture
def acme(db):
    return Cast("acme")


@pytest.fixture
def other(db):
    return Cast("other")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "home") as running:
        yield running


@pytest.fixture(scope="module")
def served(server):
    """A tenant on the running server, for this module alone."""
    return server.new_tenant()
