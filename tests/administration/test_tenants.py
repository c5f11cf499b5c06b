from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.urls import NoReverseMatch, reverse

from governance.access.accounts import open_account
from governance.access.operators import set_operator
from governance.models import Tenant
from tests.administration.helpers import NEW_PASSWORD, events, shown_secret, sign_in
from tests.cast import PASSWORD, Caller, ok
from tests.isolation.cases.administration import OPERATOR_ROUTES

NEW = {"slug": "fresh", "name": "Fresh", "admin_email": "first@fresh.example"}


@pytest.fixture
def operator(db):
    """Their console, with their REST caller as `api`."""
    user = open_account("operator@example.com", PASSWORD)
    set_operator(user, True)
    console = sign_in(user.email)
    console.user, console.api = user, Caller(shown_secret(console.post("/tenants/token/")))
    return console


def test_only_operators_reach_the_operators_routes(acme):
    console = acme.console("admin")
    for method, name in map(str.split, OPERATOR_ROUTES):
        try:
            url = reverse(name)
        except NoReverseMatch:
            url = reverse(name, args=[acme.tenant.id])
        client, expected = (acme.admin.client, 401) if name.startswith("api:") else (console, 403)
        assert client.generic(method, url).status_code == expected, name
        assert Client().generic(method, url).status_code in (302, 401), name


def test_an_operator_makes_a_tenant_for_someone_else(operator):
    assert operator.get("/").url == "/tenants/"
    link = shown_secret(operator.post("/tenants/new/", NEW))
    admin = Client()
    admin.post(urlsplit(link).path, NEW_PASSWORD)
    assert admin.get("/settings/").status_code == 200
    assert operator.api.post("/tenants", NEW).status_code == 409
    assert operator.api.post("/tenants", NEW | {"slug": "Not A Slug"}).status_code == 422


def test_an_operator_has_no_way_into_a_tenant_that_is_in_use(operator, acme):
    themselves = {"admin_email": operator.user.email}
    kept = ok(operator.api.post(f"/tenants/{acme.tenant.id}/invitation", themselves))["link"]
    acme.agent.write("Ana likes tea")
    assert operator.post(urlsplit(kept).path).status_code == 404
    assert operator.api.post(f"/tenants/{acme.tenant.id}/invitation", themselves).status_code == 409
    assert operator.post("/switch-tenant/", {"tenant": "acme"}).status_code == 404
    assert operator.get("/memories/").status_code == 403
    assert operator.api.get("/memories").status_code == 401


def test_suspension_holds_on_the_next_request_and_loses_nothing(operator, acme, other):
    acme.agent.write("Ana likes tea")
    console = acme.console("admin")
    operator.post(f"/tenants/{acme.tenant.id}/suspension/", {"suspend": ""})
    assert acme.agent.get("/memories").status_code == 403
    assert "suspended" in console.get("/memories/").text
    assert other.agent.get("/memories").status_code == 200
    assert ok(operator.api.post(f"/tenants/{acme.tenant.id}/resume"))["state"] == "active"
    assert acme.agent.recalled("tea") == ["Ana likes tea"]
    assert events(acme, "tenant")[1:] == [("tenant.suspended", ""), ("tenant.resumed", "")]


def test_an_operators_token_ends_with_the_next_one_or_the_role(operator):
    second = Caller(shown_secret(operator.post("/tenants/token/")))
    assert (operator.api.get("/tenants").status_code, second.get("/tenants").status_code) == (401, 200)
    set_operator(operator.user, False)
    assert second.get("/tenants").status_code == 401


def test_settings_left_out_stay_as_they_are(acme):
    ok(acme.admin.request("PATCH", "/tenant", {"requires_totp": True}))
    ok(acme.admin.request("PATCH", "/tenant", {"name": "Acme Ltd"}))
    assert Tenant.objects.values_list("name", "requires_totp").get() == ("Acme Ltd", True)
