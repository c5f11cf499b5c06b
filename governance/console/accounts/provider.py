"""Who may come in through the OpenID Connect provider."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest

from governance.access.accounts import is_taken, open_account
from governance.access.groups import follow_groups, groups_in, matching_rules
from governance.access.invitations import waiting
from governance.console.accounts.failures import record_failed_sign_in
from governance.console.accounts.openid import answers_our_request, groups_are_withheld
from governance.console.routing import refusal_page
from governance.errors import Forbidden, Refusal
from governance.models import User

logger = logging.getLogger(__name__)

_TOO_MANY_GROUPS = (
    "You are in more groups than your identity provider will list. "
    "Ask its admin to send only the groups that are assigned to this application."
)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        try:
            _let_in(request, sociallogin)
        except Refusal as refusal:
            record_failed_sign_in(sociallogin.user.email or "", "oidc")
            raise ImmediateHttpResponse(refusal_page(request, refusal)) from None

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Exception | None = None, **more: Any
    ) -> None:
        """allauth shows one page for every cause, and logs none."""
        cause = (exception and (exception.__cause__ or exception)) or request.GET.get("error", "an unknown state")
        logger.warning("The identity provider did not sign someone in: %.300r", cause)


@transaction.atomic
def _let_in(request: HttpRequest, sociallogin: SocialLogin) -> None:
    if not answers_our_request(sociallogin):
        raise Forbidden("Your identity provider's answer is not for this sign-in. Try again.")
    groups = groups_in([sociallogin.account])
    if not sociallogin.is_existing:
        if sociallogin.state.get("process") == AuthProcess.CONNECT:
            return  # someone who is signed in, linking their own account
        sociallogin.connect(request, _admit(sociallogin, groups))
    if groups_are_withheld(sociallogin) and sociallogin.user.memberships.filter(from_groups=True).exists():
        raise Forbidden(_TOO_MANY_GROUPS)
    follow_groups(sociallogin.user, groups)


def _admit(sociallogin: SocialLogin, groups: set[str]) -> User:
    """A matching address never opens an account that is in use."""
    proven = [each.email for each in sociallogin.email_addresses if each.verified or settings.OIDC_TRUST_EMAIL]
    if not proven:
        raise Forbidden("Your identity provider did not give a verified e-mail address.")
    email = proven[0].lower()
    if is_taken(email):
        raise Forbidden(
            f"{email} already has an account here. Sign in with its password, "
            "then choose “Single sign-on” in the menu under your name."
        )
    if not matching_rules(groups) and not waiting().filter(email=email).exists():
        if groups_are_withheld(sociallogin):
            raise Forbidden(_TOO_MANY_GROUPS)
        raise Forbidden("None of your groups has access here. Ask an admin for an invitation.")
    return open_account(email, None)
