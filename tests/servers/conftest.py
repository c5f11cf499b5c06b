import pytest

from tests import services


@pytest.fixture(scope="session")
def postgres_and_redis():
    assert services.POSTGRES and services.REDIS, "Set TEST_DATABASE_URL and TEST_REDIS_URL; .ci/services starts both."
