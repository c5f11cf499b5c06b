"""People's accounts, which belong to no tenant."""

from typing import Annotated

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from pydantic import AfterValidator

from governance.access.principals import OPERATOR, system
from governance.audit.record import record
from governance.errors import Conflict, Invalid, NotFound
from governance.models import User

_LONGEST_EMAIL = 254


def check_email(address: str) -> str:
    address = address.strip().lower()
    try:
        validate_email(address)
    except ValidationError:
        raise ValueError("must be an e-mail address") from None
    if len(address) > _LONGEST_EMAIL or not address.isprintable():
        raise ValueError(f"must be an e-mail address of at most {_LONGEST_EMAIL} printable characters")
    return address


Email = Annotated[str, AfterValidator(check_email)]


def user_with(email: str) -> User | None:
    return User.objects.filter(email=email.strip().lower()).first()


def account_named(email: str) -> User:
    if user := user_with(email):
        return user
    raise NotFound(f"There is no account {email}.")


def is_taken(email: str) -> bool:
    """An account that is in no tenant guards nothing, so it may be set up afresh."""
    user = user_with(email)
    return user is not None and (user.is_operator or user.memberships.exists())


@transaction.atomic
def open_account(email: str, password: str | None, *, self_declared: bool = False) -> User:
    """With no password, it signs in through the identity provider alone."""
    try:
        email = check_email(email)
    except ValueError as error:
        raise Invalid(f"email: {error}") from None
    if is_taken(email):
        raise Conflict(f"{email} already has an account. Sign in to it.")
    user = user_with(email) or User(email=email)
    user.self_declared = self_declared
    _replace_credentials(user, password)
    EmailAddress.objects.get_or_create(user=user, email=email, defaults={"primary": True, "verified": True})
    return user


def vouched_account(email: str, password: str) -> User:
    """The account of a person whom the command line names. An existing one keeps its password."""
    if not is_taken(email):
        return open_account(email, password)
    user = account_named(email)
    if user.self_declared and not user.check_password(password):
        raise Conflict(
            f"{user.email} was set up from an invitation link, so someone else may hold it. "
            "Give its password, send it an invitation, or run `memory-admin user reset` first."
        )
    return user


@transaction.atomic
def reset_account(user: User, password: str) -> None:
    """For someone who is locked out. It ends their sessions."""
    user.self_declared = False
    _replace_credentials(user, password)
    record_for(user, "account.reset", by=OPERATOR)


def _replace_credentials(user: User, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages)) from None
    user.set_password(password)
    user.operator_token = None
    user.save()
    Authenticator.objects.filter(user=user).delete()
    SocialAccount.objects.filter(user=user).delete()


@transaction.atomic
def record_for(user: User, action: str, *, reason: str = "", by: str = "") -> None:
    """What happens to an account goes in the log of each of its tenants."""
    for member in user.memberships.select_related("tenant"):
        record(system(member.tenant, by or f"user:{user.id}"), action, user.id, reason=reason)
