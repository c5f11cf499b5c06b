import pytest
from django.urls import reverse

from governance.models import ApiKey
from tests.administration.helpers import events
from tests.cast import ok


def put(caller, member, role, scopes=("*",)):
    return caller.request("PUT", f"/members/{member.id}", {"role": role, "scopes": list(scopes)})


def test_the_last_admin_cannot_be_removed_demoted_or_limited(acme):
    admin, second = acme.member("admin"), acme.member("admin", "second")
    ok(put(acme.admin, second, "admin", ["team:a"]))
    for refused in (
        acme.admin.delete(f"/members/{admin.id}"),
        put(acme.admin, admin, "reviewer"),
        put(acme.admin, admin, "admin", ["org"]),
    ):
        assert (refused.status_code, "last admin" in refused.text) == (409, True)
    ok(put(acme.admin, second, "admin"))
    assert acme.admin.delete(f"/members/{admin.id}").status_code == 204


def test_a_change_holds_on_the_members_next_request(acme):
    acme.agent.write("Ana likes tea")
    member, console = acme.member("reviewer"), acme.console("reviewer")
    assert "Ana likes tea" in console.get("/memories/").text
    ok(put(acme.admin, member, "reviewer", ["team:*"]))
    assert "Ana likes tea" not in console.get("/memories/").text
    acme.admin.delete(f"/members/{member.id}")
    assert console.get("/memories/").status_code == 403
    assert [action for action, _ in events(acme, "member")] == ["member.added", "member.changed", "member.removed"]


@pytest.mark.parametrize(("choice", "agent_status"), [("revoke", 401), ("keep", 200)])
def test_removing_a_member_deals_with_their_keys(acme, choice, agent_status):
    leaving = acme.member("admin", "leaving")
    agent, own = acme.key(name="Bot", read=["*"], owner=leaving.user_id), acme.key("admin", owner=leaving.user_id)
    assert acme.console("admin").post(f"/members/{leaving.id}/remove/", {"agent_keys": choice}).status_code == 302
    assert (agent.get("/me").status_code, own.get("/me").status_code) == (agent_status, 401)
    assert (ApiKey.objects.get(name="Bot").owner_id is None) == (choice == "keep")


def test_narrowing_a_member_revokes_only_the_keys_that_now_outreach_them(acme):
    acme.member("admin")
    member = acme.member("admin", "demoted")
    grants = [("admin", "team:a"), ("agent", "*"), ("agent", "team:a")]
    keys = [acme.key(role, read=[scope], owner=member.user_id) for role, scope in grants]
    ok(put(acme.admin, member, "reviewer", ["team:*"]))
    assert [key.get("/me").status_code for key in keys] == [401, 401, 200]


def test_a_limited_admin_cannot_widen_anyone_or_touch_what_is_wider(acme):
    acme.member("admin")
    wide, themselves = acme.member("reviewer"), acme.member("admin", "limited")
    ok(put(acme.admin, themselves, "admin", ["team:a"]))
    limited = acme.key("admin", read=["team:a"], write=["team:a"], owner=themselves.user_id)
    invitation = {"email": "new@example.com", "role": "reviewer"}
    assert limited.post("/invitations", invitation | {"scopes": ["team:a"]}).status_code == 201
    refused = [
        limited.post("/invitations", invitation),
        put(limited, themselves, "admin"),
        put(limited, wide, "reviewer", ["team:a"]),
        limited.delete(f"/members/{wide.id}"),
        limited.post("/group-rules", {"name": "all", "role": "admin", "scopes": ["team:a"]}),
        limited.post("/channels", {"kind": "webhook", "target": "https://hooks.example/"}),
        limited.request("PATCH", "/tenant", {"requires_totp": False}),
    ]
    assert [answer.status_code for answer in refused] == [403] * len(refused)


def test_a_stale_page_does_not_give_back_access_that_was_taken_since(acme):
    member, console = acme.member("admin", "bo"), acme.console("admin")
    url = reverse("member-detail", args=[member.id])
    opened = console.get(url).context["form"].initial | {"scopes": "*"}
    assert console.post(url, opened | {"role": "reviewer", "scopes": "user:ana"}).status_code == 302

    assert "since you opened the page" in console.post(url, opened).text
    member.refresh_from_db()
    assert (member.role, member.read) == ("reviewer", ["user:ana"])
