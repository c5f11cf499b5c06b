import pytest

from governance.audit.seal import seal
from tests.cast import POISON


@pytest.fixture
def history(acme, django_capture_on_commit_callbacks):
    """A chain of a dozen or more events, sealed in three goes."""
    for text in ("I like sushi", "I live in Lisbon", POISON):
        acme.agent.write(text, source="web")
        acme.agent.recall(text)
        acme.agent.get("/audit")
        with django_capture_on_commit_callbacks(execute=True):
            seal(acme.tenant.id)
    return acme
