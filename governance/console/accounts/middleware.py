"""Which of allauth's pages are offered, and how they leave for the identity provider."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from governance.console.accounts import receivers  # noqa: F401 - importing connects them
from governance.console.routing import code_detour, refusal_page
from governance.errors import Unavailable

logger = logging.getLogger(__name__)

# Left out on purpose: signing up, adding or changing an address, and giving a provider's account a password.
_ALWAYS = ("account_login", "account_logout", "account_inactive", "account_reauthenticate", "account_change_password")
_WITH_PROVIDER = ("openid_connect_login", "openid_connect_callback", "socialaccount_connections")
_ASKING_FOR_A_CODE = ("mfa_authenticate", "mfa_reauthenticate")


def _is_offered(name: str) -> bool:
    if name.startswith("account_reset_password"):
        return bool(settings.SENDS_MAIL)
    if name in _WITH_PROVIDER or name.startswith("socialaccount_login"):
        return bool(settings.OIDC_ISSUER)
    return name in _ALWAYS or name.startswith("mfa_")


def _allauth_page(request: HttpRequest) -> str | None:
    match = request.resolver_match
    return match.url_name or "unnamed" if match and match.route.startswith("accounts/") else None


class AccountPagesMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        name = _allauth_page(request)
        if name and not _is_offered(name):
            raise Http404
        if name and name.startswith("mfa_") and name not in _ASKING_FOR_A_CODE:
            # Or a session from before enrolment could read the recovery codes with the password alone.
            return code_detour(request)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OSError) or not (name := _allauth_page(request)):
            return None
        other = "mail server" if name.startswith("account_") else "identity provider"
        logger.error("The %s failed: %s", other, type(error).__name__)
        return refusal_page(request, Unavailable(f"The {other} cannot be reached. Try again later."))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if _allauth_page(request) == "openid_connect_login" and response.status_code == 302:
            # Chromium holds every redirect after a form to our form-action policy. A page in between ends the chain.
            return render(request, "socialaccount/leaving.html", {"destination": response["Location"]})
        return response
