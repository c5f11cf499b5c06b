import re
from unittest import mock

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.test import Client

from governance.models import Tenant, User
from tests.administration.helpers import events, shown_secret, sign_in, signed_in, totp_code

ACTIVATE = "/accounts/2fa/totp/activate/"


@pytest.fixture
def email(acme):
    return acme.member("admin").user.email


def enrol_app(client):
    secret = shown_secret(client.get(ACTIVATE))
    with mock.patch("django.db.transaction.on_commit", lambda announce: announce()):  # a test never commits
        assert client.post(ACTIVATE, {"code": totp_code(secret)}).status_code == 302
    return secret


def test_signing_in_and_out_is_audited(acme, other, email):
    sign_in(email, "wrong")
    sign_in(email.upper()).post("/accounts/logout/")
    assert events(acme, "session") == [
        ("session.sign_in_failed", "password"),
        ("session.signed_in", "password"),
        ("session.signed_out", ""),
    ]
    assert events(other, "session") == []


def test_wrong_passwords_are_throttled_for_that_account(acme, email):
    for _ in range(5):
        sign_in(email, "wrong")
    refused = sign_in(email)
    assert (signed_in(refused), "Too many" in refused.answer.text) == (False, True)
    assert signed_in(sign_in(acme.member("reviewer").user.email))


@pytest.mark.parametrize("path", ["signup/", "email/", "password/set/", "3rdparty/signup/", "password/reset/"])
def test_nobody_can_sign_up_or_change_their_address(email, path):
    form = {"email": "new@example.com", "password1": "a new long password", "action_add": ""}
    for client in (Client(), sign_in(email)):
        assert client.post(f"/accounts/{path}", form).status_code == 404
    assert [user.email for user in User.objects.all()] == [email]


def test_password_reset_is_offered_only_with_mail_and_works_once(email, settings, mailoutbox):
    assert "Forgot" not in Client().get("/accounts/login/").text
    settings.SENDS_MAIL = True
    assert "Forgot" in Client().get("/accounts/login/").text
    for address in (email, "nobody@acme.example"):
        Client().post("/accounts/password/reset/", {"email": address}, headers={"Host": "localhost:4444"})
    [letter] = mailoutbox
    path = re.search(rf"{settings.PUBLIC_URL}(/\S+)", letter.body)[1]
    client = Client()
    client.post(client.get(path).url, dict.fromkeys(("password1", "password2"), "a new long password"))
    assert signed_in(sign_in(email, "a new long password"))
    assert "Bad Token" in Client().get(path, follow=True).text


def test_a_tenant_can_require_a_second_factor(acme, email):
    client, older_session = sign_in(email), sign_in(email)
    Tenant.objects.update(requires_totp=True)
    assert client.get("/memories/").url == ACTIVATE
    secret = enrol_app(client)
    assert client.get("/memories/").status_code == 200
    assert "reauthenticate" in older_session.get("/memories/").url
    stored = [*Authenticator.objects.values(), *(session.get_decoded() for session in Session.objects.all())]
    assert secret not in str(stored)

    client.post("/accounts/2fa/totp/deactivate/")
    assert Authenticator.objects.filter(type="totp").exists()

    again = sign_in(email)
    again.post("/accounts/2fa/authenticate/", {"code": totp_code(secret, 5)})
    assert not signed_in(again)
    assert events(acme, "session")[-1] == ("session.sign_in_failed", "second_factor")
    again.post("/accounts/2fa/authenticate/", {"code": totp_code(secret, 1)})
    assert again.get("/memories/").status_code == 200


def test_a_session_that_gave_no_code_cannot_get_at_the_second_factor(email):
    older_session = sign_in(email)
    enrol_app(sign_in(email))
    Tenant.objects.update(requires_totp=True)
    for path in ("recovery-codes/", "recovery-codes/download/", "recovery-codes/generate/", "totp/deactivate/"):
        assert older_session.get(f"/accounts/2fa/{path}").url.startswith("/accounts/2fa/reauthenticate/")
