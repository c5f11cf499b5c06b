from datetime import timedelta

import pytest
from django.utils import timezone

from governance.access.keys import revoke_key
from governance.models import ApiKey
from tests.cast import Caller, ok


@pytest.mark.parametrize(
    ("patterns", "seen"),
    [
        (["user:ana"], {"user:ana"}),
        (["user:*"], {"user:ana", "user:anabel"}),
        (["team:ana", "user:ANA"], {"team:ana"}),
        (["*"], {"user:ana", "user:anabel", "team:ana"}),
        ([], set()),
    ],
)
def test_a_key_reads_exactly_what_it_is_granted(acme, patterns, seen):
    memories = {scope: acme.agent.write("Sushi is good", scope) for scope in ("user:ana", "user:anabel", "team:ana")}
    key = acme.key(read=patterns, write=["agent:self"])

    assert {each["scope"] for each in ok(key.get("/memories"))["items"]} == seen
    assert {each["name"] for each in ok(key.get("/scopes"))["items"]} == seen
    for scope, memory in memories.items():
        assert key.get(f"/memories/{memory['id']}").status_code == (200 if scope in seen else 404)
        assert key.get("/memories", scope=scope).status_code == (200 if scope in seen else 403)
        assert key.post("/recall", {"query": "sushi", "scopes": [scope]}).status_code == (200 if scope in seen else 403)


def test_reading_does_not_allow_writing_or_forgetting(acme):
    memory, reader = acme.agent.write("I like sushi"), acme.key(read=["*"])

    assert reader.post("/memories", {"text": "a", "scope": "user:ana"}).status_code == 403
    assert reader.post(f"/memories/{memory['id']}/forget").status_code == 403


def test_revoked_expired_and_unknown_keys_are_refused(acme):
    revoked = acme.key("admin")
    ok(revoked.get("/status"))
    revoke_key(acme.operator, ApiKey.objects.get())
    expired = acme.key("admin")
    ApiKey.objects.filter(revoked_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))

    assert [caller.get("/status").status_code for caller in (revoked, expired, Caller("mak_0"))] == [401] * 3
    assert revoked.secret not in str(list(ApiKey.objects.values()))


def test_the_rate_is_counted_for_each_key(acme):
    acme.set_policy(requests_per_minute=2)

    assert 429 in [acme.agent.get("/me").status_code for _ in range(5)]
    assert acme.admin.get("/me").status_code == 200


def test_a_list_is_paged_to_its_end(acme):
    written = [acme.agent.write(f"Note {number}")["id"] for number in range(5)]
    seen, query = [], {}
    for _ in range(3):
        page = ok(acme.agent.get("/memories", limit=2, **query))
        seen += [each["id"] for each in page["items"]]
        query = {"cursor": page["next"]}

    assert (seen, page["next"]) == (written[::-1], None)
    assert acme.agent.get("/memories", user="ana").status_code == 422
    assert acme.agent.get("/memories", limit=201).status_code == 422
