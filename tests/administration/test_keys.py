from datetime import datetime, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from governance.models import ApiKey
from tests.administration.helpers import events, invitation_path, shown_secret
from tests.cast import CARD, POISON, Caller, ok

AGENT = {"role": "agent", "read": ["user:*"], "write": ["user:*"]}


def status(key):
    return Caller(key["secret"]).get("/me").status_code


def test_a_key_works_until_it_is_revoked_and_its_secret_is_given_once(acme):
    key = ok(acme.admin.post("/keys", AGENT | {"name": f"Billing {CARD}", "max_source": "tool"}))
    assert Caller(key["secret"]).write("Ana likes tea", source="user")["source"] == "tool"
    listed = acme.auditor.get(f"/keys/{key['id']}")
    assert listed.json()["last_used_at"]
    assert key["secret"] not in listed.text + acme.admin.get("/keys").text + str(list(ApiKey.objects.values()))
    assert CARD not in listed.text
    assert ok(acme.admin.delete(f"/keys/{key['id']}"))["state"] == "revoked"
    assert status(key) == 401


def test_the_console_keeps_a_secret_nowhere(acme):
    console = acme.console("admin")
    form = {"name": "Chef", "role": "agent", "read": "user:*\r\norg", "max_source": "user", "days": 30}
    answer = console.post("/keys/new/", form)
    console.post("/keys/new/", form | {"name": "Mine", "role": "reviewer"})
    assert dict(ApiKey.objects.values_list("name", "owner__email")) == {"Chef": None, "Mine": "admin@acme.example"}
    secret = shown_secret(answer)
    assert ok(Caller(secret).get("/me"))["read"] == ["org", "user:*"]
    assert "no-store" in answer["Cache-Control"]
    assert secret not in str([session.get_decoded() for session in Session.objects.all()]) + str(answer.headers)
    assert secret not in console.get(f"/keys/{ApiKey.objects.get(name='Chef').id}/").text


def test_both_secrets_work_during_a_rotations_overlap(acme):
    old = ok(acme.admin.post("/keys", AGENT | {"expires_at": timezone.now() + timedelta(days=30)}))
    new = ok(acme.admin.post(f"/keys/{old['id']}/rotate", {"overlap_hours": 2}))
    assert (status(old), status(new)) == (200, 200)
    retiring = ok(acme.admin.get(f"/keys/{old['id']}"))
    assert (retiring["state"], retiring["successor"]) == ("retiring", new["id"])
    assert timedelta(hours=1) < datetime.fromisoformat(retiring["expires_at"]) - timezone.now() < timedelta(hours=2)
    assert new["expires_at"] > old["expires_at"]
    assert acme.admin.post(f"/keys/{old['id']}/rotate", {}).status_code == 409

    newest = ok(acme.admin.post(f"/keys/{new['id']}/rotate", {"overlap_hours": 0}))
    assert (status(new), status(newest)) == (401, 200)
    assert newest["read"] == AGENT["read"]


def test_a_key_that_could_not_work_or_outreaches_its_owner_is_refused(acme, other):
    for fields, cause in [
        ({"expires_at": "2020-01-01T00:00:00Z"}, "future"),
        ({"owner": other.member("admin").user_id}, "not a member"),
        ({"owner": acme.member("auditor").user_id}, "further than its owner"),
    ]:
        answer = acme.admin.post("/keys", AGENT | fields)
        assert (answer.status_code, cause in answer.text) == (422, True)


@pytest.mark.parametrize(
    "wider",
    [
        {"role": "admin"},
        {"role": "agent", "read": ["team:*"]},
        {"role": "agent", "read": ["team:a"], "write": ["org"]},
        {"role": "agent", "read": ["team:a"], "max_source": "user"},
    ],
)
def test_a_limited_admin_cannot_make_rotate_or_revoke_a_wider_key(acme, wider):
    capped = {"max_source": "assistant"}
    limited = acme.key("admin", read=["team:a", "user:*"], write=["team:a"], **capped)
    assert limited.post("/keys", {"role": "agent", "read": ["user:bo"], **capped}).status_code == 201
    assert limited.post("/keys", capped | wider).status_code == 403
    theirs = ok(acme.admin.post("/keys", capped | wider))
    assert limited.post(f"/keys/{theirs['id']}/rotate", {}).status_code == 403
    assert limited.delete(f"/keys/{theirs['id']}").status_code == 403


def test_scopes_show_their_counts_and_who_reaches_them(acme):
    acme.agent.write("Ana likes tea")
    acme.agent.write(POISON, source="web")
    acme.agent.write("The team meets on Mondays", scope="team:a")
    acme.member("reviewer")
    acme.key(name="Reader", read=["user:*"])
    acme.key(name="Elsewhere", read=["team:a"])
    ok(acme.admin.delete(f"/keys/{ok(acme.admin.post('/keys', AGENT | {'name': 'Revoked'}))['id']}"))

    [scope] = ok(acme.auditor.get("/scope-access", scope="user:ana"))["items"]
    assert scope["memories"] == {"active": 1, "quarantined": 1}
    writes = {holder["name"]: holder["write"] for holder in scope["reached_by"]}
    assert (writes["Reader"], writes["reviewer@acme.example"]) == (False, True)
    assert not {"Elsewhere", "Revoked", acme.auditor.principal.label} & set(writes)
    limited = acme.key("admin", read=["team:a"])
    assert [each["name"] for each in ok(limited.get("/scope-access"))["items"]] == ["team:a"]


def test_a_revoked_key_that_is_still_in_use_is_audited_but_cannot_flood_the_log(acme):
    agent = acme.key("agent", read=["*"])
    ok(acme.admin.delete(f"/keys/{agent.principal.ref.removeprefix('key:')}"))

    assert [agent.get("/status").status_code for _ in range(3)] == [401] * 3
    assert events(acme, "request") == [("request.refused", "key_revoked")]


def test_the_invitations_of_a_leaked_key_end_with_it(acme):
    leaked = acme.key("admin")
    path = invitation_path(acme, "mallory@acme.example", "admin", by=leaked)
    assert Client().get(path).status_code == 200

    ok(acme.admin.post(f"/keys/{leaked.principal.ref.removeprefix('key:')}/rotate", {"overlap_hours": 0}))

    assert Client().get(path).status_code == 404
