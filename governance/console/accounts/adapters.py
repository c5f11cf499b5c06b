"""Passwords and second factors."""

import time
from typing import Any
from urllib.parse import urlsplit

import qrcode
from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from qrcode.image.svg import SvgPathFillImage

from governance.access import vault
from governance.access.accounts import record_for
from governance.console.accounts.failures import record_failed_sign_in
from governance.console.session import came_through_provider
from governance.models import User

_SIGNED_IN_AT = "signed_in_at"
_UNSAID = {"account/messages/logged_in.txt"}


class AccountAdapter(DefaultAccountAdapter):
    @transaction.atomic
    def login(self, request: HttpRequest, user: User) -> None:
        record_for(user, "session.signed_in", reason="oidc" if came_through_provider(request, user) else "password")
        super().login(request, user)
        request.session[_SIGNED_IN_AT] = time.time()

    def logout(self, request: HttpRequest) -> None:
        user = request.user
        super().logout(request)
        if isinstance(user, User):
            record_for(user, "session.signed_out")

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        record_failed_sign_in(credentials.get("email", ""), "password")

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Not of someone who has only just signed in, or who has nothing here to be asked for."""
        age = time.time() - self.request.session.get(_SIGNED_IN_AT, 0)
        if age < app_settings.REAUTHENTICATION_TIMEOUT or not self.get_reauthentication_methods(self.request.user):
            return False
        return bool(super().is_reauthentication_required(app=app, **options))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if user.has_usable_password():  # a mailbox must not be a way round the identity provider
            # Our own address, whatever Host the request claimed.
            link = settings.PUBLIC_URL + urlsplit(context["password_reset_url"]).path
            super().send_password_reset_mail(user, email, context | {"password_reset_url": link})

    def add_message(self, request: HttpRequest, level: int, template: str = "", *more: Any, **options: Any) -> None:
        if template not in _UNSAID:
            super().add_message(request, level, template, *more, **options)


class MFAAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_delete_authenticator": "One of your tenants requires two-factor sign-in, so it has to stay on."
    }

    def encrypt(self, text: str) -> str:
        return vault.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return vault.decrypt(encrypted_text)

    def build_totp_svg(self, url: str) -> str:
        """On white, or it cannot be scanned from a dark page."""
        return str(qrcode.make(url, image_factory=SvgPathFillImage).to_string(encoding="unicode"))

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not authenticator.user.memberships.filter(tenant__requires_totp=True).exists()
