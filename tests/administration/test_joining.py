from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from governance.access.accounts import account_named, reset_account
from governance.access.first_run import first_run_link
from governance.access.members import enrol
from governance.errors import Conflict
from governance.models import Invitation, Membership, Tenant, User
from tests.administration.helpers import NEW_PASSWORD, invitation_path, sign_in, signed_in
from tests.cast import PASSWORD, Cast, ok

FIRST = {"name": "Acme Ltd", "email": "Ada@acme.example", **NEW_PASSWORD}


def test_the_first_run_link_works_once(db):
    path = urlsplit(first_run_link("http://testserver")).path
    assert Client().post(path.replace("start.", "start.1"), FIRST).status_code == 404
    assert Client().post(path, FIRST | {"password": "password", "again": "password"}).status_code == 422
    assert not Tenant.objects.exists()

    client = Client()
    assert client.post(path, FIRST, follow=True).status_code == 200
    member = Membership.objects.get()
    assert (member.user.email, member.role, member.tenant.slug) == ("ada@acme.example", "admin", "acme-ltd")
    assert client.get("/tenants/").status_code == 200
    assert first_run_link("http://testserver") is None
    assert Client().post(path, FIRST | {"email": "eve@acme.example"}).status_code == 404


def test_an_invitation_gives_its_role_and_scopes_once(acme):
    path, client = invitation_path(acme, "Bo@example.com", scopes=["team:a"]), Client()
    assert path.split("/")[2] not in str(list(Invitation.objects.values()))
    assert client.post(path, NEW_PASSWORD | {"again": "mistyped"}).status_code == 422
    assert client.post(path, NEW_PASSWORD).status_code == 302
    assert client.get("/memories/").status_code == 200
    [member] = ok(acme.auditor.get("/members"))["items"]
    assert (member["email"], member["role"], member["read"]) == ("bo@example.com", "reviewer", ["team:a"])
    assert Client().get(path).status_code == 404


@pytest.mark.parametrize("ending", ["expired", "withdrawn", "replaced", "sender_removed", "sender_demoted"])
def test_an_invitation_ends(acme, ending):
    acme.member("admin")
    sender = acme.member("admin", "sender")
    path = invitation_path(acme, "bo@example.com", by=acme.key("admin", owner=sender.user_id))
    assert Client().get(path).status_code == 200
    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        "withdrawn": lambda: acme.admin.delete(f"/invitations/{Invitation.objects.get().id}"),
        "replaced": lambda: invitation_path(acme, "bo@example.com"),
        "sender_removed": lambda: acme.admin.delete(f"/members/{sender.id}"),
        "sender_demoted": lambda: acme.admin.request("PUT", f"/members/{sender.id}", {"role": "reviewer"}),
    }[ending]()
    assert Client().post(path, NEW_PASSWORD).status_code == 404


def test_an_invitation_cannot_open_an_account_that_is_in_use(acme, other):
    email = other.member("admin").user.email
    path, holder = invitation_path(acme, email), Client()
    assert "Sign in to accept" in holder.post(path, NEW_PASSWORD).text
    assert not signed_in(holder)
    assert acme.console("reviewer").post(path).status_code == 403

    owner = sign_in(email)
    owner.post(path)
    assert Membership.objects.filter(user__email=email).count() == 2
    assert owner.get("/keys/").status_code == 403
    owner.post("/switch-tenant/", {"tenant": "other"})
    assert owner.get("/keys/").status_code == 200


def test_an_address_claimed_through_an_invitation_gains_no_other_tenant(acme, other):
    claimant = Client()
    claimant.post(invitation_path(acme, "boss@other.example"), NEW_PASSWORD)
    with pytest.raises(Conflict, match="someone else may hold it"):
        enrol(other.operator, "boss@other.example", PASSWORD, "admin")
    reset_account(account_named("boss@other.example"), PASSWORD)
    enrol(other.operator, "boss@other.example", PASSWORD, "admin")
    assert claimant.get("/memories/").status_code == 302


def test_someone_locked_out_can_be_removed_and_invited_again(acme):
    member, old_session = acme.member("reviewer"), acme.console("reviewer")
    acme.admin.delete(f"/members/{member.id}")
    Client().post(invitation_path(acme, member.user.email), NEW_PASSWORD)
    assert signed_in(sign_in(member.user.email, NEW_PASSWORD["password"]))
    assert old_session.get("/memories/").status_code == 302
    assert User.objects.get().id == member.user_id


def test_the_demo_does_not_use_up_the_first_run_link(db):
    Cast("demo").member("admin")
    path = urlsplit(first_run_link("http://testserver")).path
    assert 'value="demo"' not in Client().get(path).text

    Client().post(path, {"name": "Acme", "email": "ada@acme.example", **NEW_PASSWORD})

    assert Membership.objects.get(user__email="ada@acme.example").tenant.slug == "acme"
    assert first_run_link("http://testserver") is None
