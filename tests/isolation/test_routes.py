"""Every route, tried with another tenant's ids, with each role, with narrow grants, and with nobody."""

from urllib.parse import urlencode

import orjson
import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from governance.console.routing import PAGES
from tests.isolation.world import IN_SCOPES, USERS, Scoped, case_modules, readable, rolled_back, unknown_ids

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
    assert len(ROUTES) > 200
    assert sorted(set(ROUTES) - set(CASES)) == [], "routes with no case in tests/isolation/cases"
    assert sorted(set(CASES) - set(ROUTES)) == [], "cases with no route"


def send(route, world, who, ids, check=lambda: None, **headers):
    """The status and all that came back. Whatever the request changed is rolled back after `check` has seen it."""
    case, (method, name) = CASES[route], route.split()
    given = case.path(ids)
    parameters = {each: given.get(each) or ids[each] for each in ROUTES[route].pattern.converters}
    url = f"{reverse(name, kwargs=parameters)}?{urlencode(case.query(ids), doseq=True)}"
    body = case.body(ids)
    with rolled_back():
        if name in PAGES:
            client = world.consoles[who] if who else Client()
            response = client.get(url, headers=headers) if method == "GET" else client.post(url, body, headers=headers)
        else:
            client = world.callers[who].client if who else Client()
            response = client.generic(method, url, b"" if body is None else orjson.dumps(body), "application/json")
        answer = readable(response)
        check()
    return response.status_code, answer


def among(texts, answer):
    return [text for text in texts if text in answer]


@pytest.mark.parametrize("route", SCOPED)
def test_a_tenant_reaches_nothing_of_another(worlds, route):
    ours, theirs = worlds

    def untouched():
        assert route.startswith("GET") or theirs.changed() == []

    for headers in [{}, {"HX-Request": "true"}] if route.split()[1] in PAGES else [{}]:
        status, answer = send(route, ours, "admin", ours.ids, untouched, **headers)
        assert status < 400, f"the control request failed: {answer[:2000]}"
        assert theirs.traces_in(answer) == []

    made_up = unknown_ids()
    status, _ = send(route, ours, "admin", made_up)
    assert status == 404 or not set(made_up) & set(ROUTES[route].pattern.converters)
    # One id at a time, or a refusal of the first would hide that a second is not checked.
    for name in made_up:
        expected = status if len(made_up) == 1 else send(route, ours, "admin", ours.ids | {name: made_up[name]})[0]
        actual, answer = send(route, ours, "admin", ours.ids | {name: theirs.ids[name]}, untouched)
        assert actual == expected < 500, name
        assert theirs.marker not in answer


@pytest.mark.parametrize("route", SCOPED)
def test_only_the_stated_roles_get_in_and_see_only_what_is_theirs_to_see(worlds, route):
    ours, theirs = worlds
    status, answer = send(route, ours, None, ours.ids)
    assert status == 401 or (status == 302 and "/accounts/login/" in answer)
    for role, forbidden in {"agent": ours.withheld_texts, "reviewer": (), "auditor": ours.scoped_texts}.items():
        status, answer = send(route, ours, role, ours.ids)
        assert status < 500
        assert (status != 403) == (role in CASES[route].roles), f"{role} got {status}"
        assert among(forbidden, answer) == theirs.traces_in(answer) == []


@pytest.mark.parametrize("route", SCOPED)
def test_narrow_grants_read_and_change_nothing_outside_them(worlds, route):
    ours, _ = worlds
    reads = route.startswith("GET")

    def untouched():
        assert reads or ours.changed(IN_SCOPES) == [], role

    for role in [role for role in USERS if role in CASES[route].roles]:
        status, answer = send(route, ours, f"{role} elsewhere", ours.ids, untouched)
        assert status < 500
        assert among(ours.scoped_texts, answer) == [], role
        if not reads and "feedback" not in route:  # whoever is shown a memory has a vote on it
            assert send(route, ours, f"{role} reading", ours.ids, untouched)[0] < 500


def test_the_checks_notice_text_and_changes_where_there_are_some(worlds):
    ours, _ = worlds
    changes = []

    for route in ("GET api:list_memories", "GET memory-list"):
        answer = send(route, ours, "reviewer reading", ours.ids)[1]
        assert among(ours.scoped_texts, answer) and among(ours.withheld_texts, answer) and ours.traces_in(answer)
    send("POST api:suppress_memory", ours, "admin", ours.ids, lambda: changes.extend(ours.changed(IN_SCOPES)))
    assert changes == ["Memory", "Transition"]
