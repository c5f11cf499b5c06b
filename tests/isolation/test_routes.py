"""Every route, tried with another tenant's ids, with each role, and with nobody."""

from contextlib import contextmanager
from urllib.parse import urlencode

import orjson
import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from governance.console.routing import PAGES
from tests.isolation.world import ROLES, Scoped, World, case_modules, unknown_ids

pytestmark = pytest.mark.django_db

CASES = {route: case for module in case_modules() for route, case in module.CASES.items()}
SCOPED = sorted(route for route, case in CASES.items() if isinstance(case, Scoped))


def walk(patterns, namespace=""):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield f"{namespace}{pattern.name}", pattern
        elif getattr(pattern.urlconf_name, "__name__", "") != "allauth.urls":  # a person's own account, in no tenant
            yield from walk(
                pattern.url_patterns, f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            )


def methods(name, pattern):
    if name in PAGES:
        return PAGES[name].methods
    ninja_views = [cell.cell_contents for cell in getattr(pattern.callback, "__closure__", None) or ()]
    operations = [each for view in ninja_views for each in getattr(view, "operations", ())]
    own = [each for each in operations if each.view_func.__name__ == pattern.name]
    return [method for each in own for method in each.methods] or ["GET"]


ROUTES = {
    f"{method} {name}": pattern
    for name, pattern in walk(get_resolver().url_patterns)
    for method in methods(name, pattern)
}


def test_every_route_has_a_case():
    assert len(ROUTES) > 15
    assert sorted(set(ROUTES) - set(CASES)) == [], "routes with no case in tests/isolation/cases"
    assert sorted(set(CASES) - set(ROUTES)) == [], "cases with no route"


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def worlds(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), rolled_back():
        ours, theirs = World("ours", "ourmarker"), World("theirs", "theirmarker")
        yield ours, theirs, theirs.rows()


def send(route, world, role, ids, check=lambda: None, **headers):
    """The status and all that came back. Whatever the request changed is rolled back after `check` has seen it."""
    case, (method, name) = CASES[route], route.split()
    given = case.path(ids)
    parameters = {each: given.get(each) or ids[each] for each in ROUTES[route].pattern.converters}
    url = f"{reverse(name, kwargs=parameters)}?{urlencode(case.query(ids), doseq=True)}"
    body = case.body(ids)
    with rolled_back():
        if name in PAGES:
            client = world.consoles[role] if role else Client()
            response = client.get(url, headers=headers) if method == "GET" else client.post(url, body, headers=headers)
        else:
            client = world.callers[role].client if role else Client()
            response = client.generic(method, url, b"" if body is None else orjson.dumps(body), "application/json")
        content = b"".join(response.streaming_content) if response.streaming else response.content
        check()
    return response.status_code, content.decode(errors="replace") + str(response.headers)


@pytest.mark.parametrize("route", SCOPED)
def test_a_tenant_reaches_nothing_of_another(worlds, route):
    ours, theirs, their_rows = worlds

    def untouched():
        assert route.startswith("GET") or theirs.rows() == their_rows

    for headers in [{}, {"HX-Request": "true"}] if route.split()[1] in PAGES else [{}]:
        status, answer = send(route, ours, "admin", ours.ids, untouched, **headers)
        assert status < 400, f"the control request failed: {answer[:2000]}"
        assert not [each for each in (theirs.marker, *theirs.ids.values()) if each in answer]

        made_up = unknown_ids()
        expected, _ = send(route, ours, "admin", made_up, **headers)
        if made_up:
            status, answer = send(route, ours, "admin", theirs.ids, untouched, **headers)
            assert status == expected < 500
            assert status == 404 or not set(made_up) & set(ROUTES[route].pattern.converters)
            assert theirs.marker not in answer


@pytest.mark.parametrize("route", SCOPED)
def test_only_the_stated_roles_get_in(worlds, route):
    ours, _, _ = worlds
    status, answer = send(route, ours, None, ours.ids)
    assert status == 401 or (status == 302 and "/accounts/login/" in answer)
    for role in ROLES[:2] + ROLES[3:]:
        status, answer = send(route, ours, role, ours.ids)
        assert status < 500
        assert (status != 403) == (role in CASES[route].roles), f"{role} got {status}"
        assert role != "auditor" or f"sushi {ours.marker}" not in answer
