"""What every console page shares: its route, sign-in, the role that it needs, and how it refuses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from allauth.mfa.utils import is_mfa_enabled
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from governance.access.principals import Can
from governance.access.refusals import record_refusal
from governance.console.session import gave_second_factor, principal_of
from governance.errors import Forbidden, Refusal
from governance.models import User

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
                return _without_tenant(request)
            if principal.tenant.requires_totp and (detour := second_factor_detour(request)):
                return detour
            principal.require(*needs)
            return view(request, principal, **arguments)

        _register(route, name, login_required(for_members), needs, methods)
        return view

    return register


def _without_tenant(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if user.is_operator and request.path == reverse("home"):
        return redirect("tenant-list")
    if user.memberships.filter(tenant__suspended=True, tenant__deleted_at=None).exists():
        raise Forbidden("Your tenant is suspended. Ask whoever operates this server.")
    if user.memberships.filter(from_groups=True).exists():
        raise Forbidden("Your access comes from your groups. Sign out, then use single sign-on.")
    raise Forbidden("You are not a member of any tenant. Ask an admin for an invitation.")


def second_factor_detour(request: HttpRequest) -> HttpResponse | None:
    """allauth asks only those who have enrolled, and only as they sign in."""
    return code_detour(request) if is_mfa_enabled(request.user) else redirect("mfa_activate_totp")


def code_detour(request: HttpRequest) -> HttpResponse | None:
    """For a session that began before its person enrolled."""
    if gave_second_factor(request) or not is_mfa_enabled(request.user):
        return None
    return redirect(reverse("mfa_reauthenticate", query={"next": reverse("home")}))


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
            note_refusal(request, refusal)
            return refusal_page(request, refusal)

    PAGES[name] = Registered(path(route, refusing, name=name), needs, methods)


def note_refusal(request: HttpRequest, refusal: Refusal) -> None:
    """For the audit log, however the page then shows it."""
    if (principal := principal_of(request)) and request.resolver_match:
        record_refusal(principal, refusal, request.resolver_match.view_name)


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return render(request, "refusal.html", {"status": refusal.status, "message": str(refusal)}, status=refusal.status)
