"""The address of each page that a member can open, from what the isolation test knows of the routes."""

from urllib.parse import urlencode

from django.urls import reverse

from governance.console.routing import PAGES
from tests.isolation.world import Scoped, case_modules

_CASES = {route: case for module in case_modules() for route, case in module.CASES.items()}


def page_names():
    reverse("home")  # registers the pages
    return sorted(name for name in PAGES if isinstance(_CASES.get(f"GET {name}"), Scoped))


def url_of(name, ids):
    case = _CASES[f"GET {name}"]
    known = ids | case.path(ids)
    path = reverse(name, kwargs={each: known[each] for each in PAGES[name].pattern.pattern.converters})
    return f"{path}?{urlencode(case.query(ids), doseq=True)}"
