"""What allauth announces about an account, noted in the session and the audit log."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from allauth.socialaccount import signals as social
from django.dispatch import Signal, receiver
from django.http import HttpRequest

from governance.access.accounts import record_for
from governance.console.session import note_second_factor
from governance.models import User

_EVENTS = {
    account.password_changed: ("account.changed", "password"),
    account.password_reset: ("account.changed", "password_reset"),
    mfa.authentication_failed: ("session.sign_in_failed", "second_factor"),
}
_AUTHENTICATOR_ACTIONS = {
    mfa.authenticator_added: "second_factor.added",
    mfa.authenticator_removed: "second_factor.removed",
    mfa.authenticator_reset: "second_factor.reset",
}


@receiver(list(_EVENTS))
def _record_event(signal: Signal, user: User, **details: Any) -> None:
    action, reason = _EVENTS[signal]
    record_for(user, action, reason=reason)


@receiver(list(_AUTHENTICATOR_ACTIONS))
def _record_authenticator(signal: Signal, user: User, authenticator: Authenticator, **details: Any) -> None:
    record_for(user, _AUTHENTICATOR_ACTIONS[signal], reason=str(authenticator.type))


@receiver(social.social_account_added)
def _record_link(sociallogin: Any, **details: Any) -> None:
    record_for(sociallogin.user, "identity.added")


@receiver(social.social_account_removed)
def _record_unlink(socialaccount: Any, **details: Any) -> None:
    record_for(socialaccount.user, "identity.removed")


@receiver([mfa.authenticator_used, mfa.authenticator_added])
def _note_code(signal: Signal, request: HttpRequest, user: User, authenticator: Authenticator, **details: Any) -> None:
    if signal is mfa.authenticator_used or authenticator.type == Authenticator.Type.TOTP:  # both took a right code
        note_second_factor(request, user)
