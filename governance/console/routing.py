"""What every console page shares: its route, sign-in, the role that it needs, and how it refuses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from governance.access.principals import Can
from governance.access.refusals import record_refusal
from governance.console.session import principal_of
from governance.errors import Forbidden, Refusal

View = Callable[..., HttpResponseBase]

GET, POST, FORM = ("GET",), ("POST",), ("GET", "POST")


@dataclass(frozen=True)
class Registered:
    pattern: URLPattern
    needs: tuple[Can, ...]
    methods: Sequence[str]


PAGES: dict[str, Registered] = {}


def page(route: str, name: str, *needs: Can, methods: Sequence[str] = GET) -> Callable[[View], View]:
    """Register `view(request, principal, **path)` for members who have any of these abilities."""

    def register(view: View) -> View:
        @wraps(view)
        def for_members(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            principal = principal_of(request)
            if principal is None:
                raise Forbidden("You are not a member of any active tenant. Ask an admin for an invitation.")
            principal.require(*needs)
            return view(request, principal, **arguments)

        _register(route, name, login_required(for_members), needs, methods)
        return view

    return register


def open_page(route: str, name: str, *, methods: Sequence[str] = GET) -> Callable[[View], View]:
    """Register `view(request, **path)`, which needs no tenant and does its own checking."""

    def register(view: View) -> View:
        _register(route, name, view, (), methods)
        return view

    return register


def _register(route: str, name: str, view: View, needs: tuple[Can, ...], methods: Sequence[str]) -> None:
    @never_cache
    @require_http_methods(list(methods))
    def refusing(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except Refusal as refusal:
            if principal := principal_of(request):
                record_refusal(principal, refusal, name)
            return refusal_page(request, refusal)

    PAGES[name] = Registered(path(route, refusing, name=name), needs, methods)


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return render(request, "refusal.html", {"status": refusal.status, "message": str(refusal)}, status=refusal.status)
