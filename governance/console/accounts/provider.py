"""Who may come in through the OpenID Connect provider."""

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
from governance.console.routing import refusal_page
from governance.errors import Forbidden, Refusal
from governance.models import User


class ProviderAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.state.get("process") == AuthProcess.CONNECT:
            return  # someone who is signed in, linking their own account
        groups = groups_in([sociallogin.account])
        try:
            with transaction.atomic():
                if not sociallogin.is_existing:
                    sociallogin.connect(request, _admit(sociallogin, groups))
                follow_groups(sociallogin.user, groups)
        except Refusal as refusal:
            raise ImmediateHttpResponse(refusal_page(request, refusal)) from None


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
        raise Forbidden("None of your groups has access here. Ask an admin for an invitation.")
    return open_account(email, None)
