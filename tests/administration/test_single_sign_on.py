"""Against a real OpenID Connect provider on loopback."""

import copy
import re
from datetime import timedelta
from html import unescape

import httpx2
import jwt
import pytest
from allauth.socialaccount.providers.oauth2.client import OAuth2Client
from django.test import Client
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread

from governance.models import AuditEvent, Membership, Tenant, User
from tests.administration.helpers import events, invitation_path, shown_secret, sign_in, signed_in, totp_code
from tests.cast import PASSWORD, ok

LOGIN = "/accounts/oidc/sso/login/"


@pytest.fixture(scope="module")
def provider():
    with run_server_in_thread() as server, httpx2.Client(base_url=f"http://localhost:{server.server_port}") as client:
        yield client


@pytest.fixture
def arrive(provider, settings, acme):
    from memory_admin.settings.accounts import _provider

    app = copy.deepcopy(_provider) | {"client_id": "memory-admin", "secret": "secret"}
    settings.OIDC_ISSUER = app["settings"]["server_url"] = str(provider.base_url).rstrip("/")
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}

    def as_person(groups=(), email="bo@example.com", *, client=None, query="", **claims):
        client = client or Client()
        provider.put(f"/users/{email}", json={"email": email, "email_verified": True, "groups": list(groups)} | claims)
        authorize = unescape(re.search(r'id="destination" href="([^"]+)"', client.post(LOGIN + query).text)[1])
        assert "code_challenge=" in authorize
        client.answer = client.get(provider.post(authorize, data={"sub": email}).headers["Location"])
        return client

    return as_person


def rule(cast, name, role, scopes=("*",)):
    return ok(cast.admin.post("/group-rules", {"name": name, "role": role, "scopes": list(scopes)}))


def access(email="bo@example.com"):
    return sorted(Membership.objects.filter(user__email=email).values_list("tenant__slug", "role", "read"))


def test_roles_follow_groups_as_they_are_gained_and_lost(acme, other, arrive):
    rule(acme, "staff", "reviewer")
    rule(acme, "leads", "admin", ["team:a"])
    rule(other, "leads", "auditor")
    first = arrive(["staff", "leads"])
    assert access() == [("acme", "admin", ["team:a"]), ("other", "auditor", ["*"])]
    assert first.get("/keys/").status_code == 200
    assert events(acme, "session") == [("session.signed_in", "oidc")]
    key = acme.key("reviewer", read=["team:a"], owner=User.objects.get().id)

    arrive(["staff"])
    assert access() == [("acme", "reviewer", ["*"])]
    assert first.get("/keys/").status_code == 403

    assert arrive([]).get("/memories/").status_code == 403
    assert (access(), key.get("/me").status_code) == ([], 401)


def test_removing_a_rule_takes_effect_at_once(acme, arrive):
    rule(acme, "staff", "reviewer")
    leads = rule(acme, "leads", "admin")
    arrive(["staff", "leads"])
    arrive(["leads"], "cy@example.com")
    acme.admin.delete(f"/group-rules/{leads['id']}")
    assert (access(), access("cy@example.com")) == ([("acme", "reviewer", ["*"])], [])


def test_strangers_and_unverified_addresses_get_no_account(acme, arrive):
    rule(acme, "staff", "reviewer")
    for client in (arrive(["guests"]), arrive(["staff"], email_verified=False)):
        assert (client.answer.status_code, signed_in(client)) == (403, False)
    assert not User.objects.exists()


def test_a_matching_address_opens_an_account_only_after_its_owner_links_it(acme, arrive):
    rule(acme, "staff", "reviewer")
    email = acme.member("admin").user.email
    assert not signed_in(arrive(["staff"], email))
    arrive(["staff"], email, client=sign_in(email), query="?process=connect")
    assert arrive(["staff"], email).get("/keys/").status_code == 200
    assert access(email) == [("acme", "admin", ["*"])]


def test_a_password_does_not_open_what_a_group_gave(acme, arrive, settings, mailoutbox):
    rule(acme, "staff", "reviewer")
    arrive(["staff"])
    settings.SENDS_MAIL = True
    Client().post("/accounts/password/reset/", {"email": "bo@example.com"})
    assert mailoutbox == []
    user = User.objects.get()
    user.set_password(PASSWORD)
    user.save()
    assert "use single sign-on" in sign_in(user.email).get("/memories/").text


def test_the_providers_word_is_good_for_one_sessions_age(acme, arrive, settings):
    rule(acme, "staff", "reviewer")
    client = arrive(["staff"])
    settings.SESSION_COOKIE_AGE = 0
    assert "use single sign-on" in client.get("/memories/").text


def test_an_invitation_can_be_accepted_through_the_provider(acme, arrive):
    path = invitation_path(acme, "bo@example.com", "auditor")
    client = arrive(query=f"?next={path}")
    client.post(client.answer.url)
    assert access() == [("acme", "auditor", ["*"])]


def test_the_provider_does_not_skip_a_required_second_factor(acme, arrive):
    rule(acme, "staff", "reviewer")
    Tenant.objects.update(requires_totp=True)
    client = arrive(["staff"])
    activate = client.get("/memories/").url
    secret = shown_secret(client.get(activate))
    client.post(activate, {"code": totp_code(secret)})
    again = arrive(["staff"])
    assert not signed_in(again)
    again.post(again.answer.url, {"code": totp_code(secret, 1)})
    assert again.get("/memories/").status_code == 200


def test_a_provider_that_fails_is_named(arrive, settings):
    settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]["settings"]["server_url"] += "/missing"
    answer = Client().post(LOGIN)
    assert (answer.status_code, "identity provider" in answer.text) == (503, True)


@pytest.fixture
def altered(monkeypatch):
    """Changes claims of the provider's ID token on its way here."""

    def alter(**claims):
        def exchange(*arguments, **options):
            answer = original(*arguments, **options)
            token = jwt.decode(answer.pop("id_token"), options={"verify_signature": False})
            return answer | {"id_token": jwt.encode(token | claims, "k" * 32)} if claims else answer

        monkeypatch.setattr(OAuth2Client, "get_access_token", exchange)

    original = OAuth2Client.get_access_token
    return alter


@pytest.mark.parametrize(
    "claims",
    [{"iss": "https://other.example"}, {"aud": "another"}, {"exp": 1}, {"nonce": "old"}, {"sub": "cy"}, {}],
    ids=["issuer", "audience", "expiry", "nonce", "subject", "no token"],
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(acme, arrive, altered, claims):
    rule(acme, "staff", "reviewer")
    altered(**claims)
    assert not signed_in(arrive(["staff"]))
    altered(name="Bo")
    assert signed_in(arrive(["staff"]))


def test_an_address_may_be_verified_in_the_id_token_alone(acme, arrive, altered):
    rule(acme, "staff", "reviewer")
    altered(email="someone-else@example.com", email_verified=False)
    assert not signed_in(arrive(["staff"], email_verified=None))
    altered(email_verified=True)
    assert signed_in(arrive(["staff"], email_verified=None))


def test_the_same_subject_at_another_issuer_is_another_person(acme, arrive, settings):
    rule(acme, "staff", "reviewer")
    arrive(["staff"])
    app = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]
    settings.OIDC_ISSUER = app["settings"]["server_url"] = settings.OIDC_ISSUER.replace("localhost", "127.0.0.1")
    assert "already has an account" in arrive(["staff"]).answer.text


def test_groups_that_are_withheld_take_nothing_away_and_missing_ones_do(acme, arrive, altered, settings):
    rule(acme, "staff", "reviewer")
    arrive(["staff"])
    settings.OIDC_GROUPS_CLAIM = "roles"
    altered(_claim_names={"roles": "src1"})
    refused = arrive()
    assert (signed_in(refused), "more groups than" in refused.answer.text) == (False, True)
    assert access() == [("acme", "reviewer", ["*"])]
    assert events(acme, "session")[-1] == ("session.sign_in_failed", "oidc")
    altered(name="Bo")
    arrive()
    assert access() == []


def test_attempts_by_strangers_are_audited_for_the_tenants_at_their_domain(acme, arrive):
    domain = acme.member("admin").user.email.partition("@")[2]
    sign_in(f"nobody@{domain}")
    arrive(["guests"], f"nobody@{domain}")
    sign_in(f"nobody@not-{domain}")
    assert events(acme, "session") == [("session.sign_in_failed", "password"), ("session.sign_in_failed", "oidc")]
    assert "nobody" not in str(list(AuditEvent.objects.values()))


def test_the_keys_of_someone_who_stops_signing_in_lapse_until_they_do(acme, arrive):
    rule(acme, "staff", "reviewer")
    arrive(["staff"])
    key = acme.key("reviewer", owner=User.objects.get().id)
    assert key.get("/me").status_code == 200
    Membership.objects.update(groups_confirmed_at=timezone.now() - timedelta(days=8))
    assert key.get("/me").status_code == 401
    arrive(["staff"])
    assert key.get("/me").status_code == 200
