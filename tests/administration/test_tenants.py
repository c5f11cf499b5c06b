from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.urls import NoReverseMatch, reverse

from governance.access.accounts import open_account
from governance.access.operators import set_operator
from governance.lifecycle.worker import drain
from governance.models import Memory, Tenant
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


def test_deleting_takes_a_full_admin_the_short_name_and_no_hold(acme):
    acme.agent.write("Ana likes tea")
    confirmed = {"slug": "acme"}
    for caller in (acme.agent, acme.reviewer, acme.auditor, acme.key("admin", read=["org"])):
        assert caller.delete("/tenant", confirmed).status_code == 403
    for role in ("reviewer", "auditor"):
        assert acme.console(role).post("/settings/delete/", confirmed).status_code == 403
    assert acme.admin.delete("/tenant", {"slug": "other"}).status_code == 422
    ok(acme.admin.post("/holds", {"scope": "user:ana", "reason": "A dispute"}))
    assert "legal hold" in acme.console("admin").post("/settings/delete/", confirmed).text
    assert acme.agent.recalled("tea") == ["Ana likes tea"]


@pytest.mark.parametrize("by", ["admin", "operator"])
def test_a_deleted_tenant_is_erased_and_cannot_be_resumed(operator, acme, other, by):
    for cast in (acme, other):
        cast.agent.write("Ana likes tea")
    path, confirmed = f"/tenants/{acme.tenant.id}", {"slug": "acme"}
    if by == "admin":
        assert acme.console("admin").post("/settings/delete/", confirmed).status_code == 302
    else:
        assert operator.api.delete(path, confirmed).status_code == 202
    assert acme.agent.get("/memories").status_code == 403
    drain()
    assert [memory.tenant for memory in Memory.objects.all()] == [other.tenant]
    deleted = ok(operator.api.get(path))
    assert (deleted["state"], deleted["deletion"]["counts"]["memories"]) == ("deleted", 1)
    assert operator.api.post(f"{path}/resume").status_code == 409
    assert operator.api.post(f"{path}/invitation", {"admin_email": "a@example.com"}).status_code == 409
