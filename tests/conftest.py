import pytest
from hypothesis import settings

from tests.cast import Cast
from tests.server import Server

pytest_plugins = ["tests.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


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
