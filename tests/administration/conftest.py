import pytest
from django.core.cache import cache


@pytest.fixture(autouse=True)
def no_earlier_attempts():
    """Sign-in attempts are counted by address, and every test has the same one."""
    cache.clear()
