import pytest

from tests.isolation.world import World, rolled_back


@pytest.fixture(scope="package")
def worlds(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), rolled_back():
        yield World("ours", "ourmarker"), World("theirs", "theirmarker")
