"""People, and their place in a tenant."""

from collections.abc import Sequence

from allauth.account.models import EmailAddress
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from governance.access.principals import Can, Principal
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.models import Membership, User


def create_user(email: str, password: str) -> User:
    user = User(email=email.strip().lower())
    try:
        validate_email(user.email)
        validate_password(password, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    user.set_password(password)
    with transaction.atomic():
        user.save()
        EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    return user


@transaction.atomic
def add_member(principal: Principal, user: User, role: str, scopes: Sequence[str] = ("*",)) -> Membership:
    principal.require(Can.ADMINISTER)
    member, created = Membership.objects.get_or_create(
        tenant=principal.tenant, user=user, defaults={"role": role, "read": list(scopes), "write": list(scopes)}
    )
    if not created:
        raise Conflict(f"{user.email} is already a member of {principal.tenant.slug}.")
    record(principal, "member.added", user.id, role=role)
    return member


@transaction.atomic
def enrol(principal: Principal, email: str, password: str, role: str) -> Membership:
    """Add a person, making their account if they have none. An existing account keeps its password."""
    user = User.objects.filter(email=email.strip().lower()).first() or create_user(email, password)
    return add_member(principal, user, role)
