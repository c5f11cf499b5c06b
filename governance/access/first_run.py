"""The link that makes the first admin. It works only while nobody has an account."""

from datetime import timedelta

from django.core import signing
from django.db import transaction

from governance.access.members import enrol
from governance.access.operators import set_operator
from governance.access.principals import OPERATOR, system
from governance.access.tenants import create_tenant
from governance.errors import NotFound
from governance.models import Membership, Role, Tenant, User

_LIFETIME = timedelta(days=1)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first run", sep=".")


def first_run_link(base_url: str) -> str | None:
    return None if User.objects.exists() else f"{base_url.rstrip('/')}/setup/{_signer().sign('start')}/"


def check_link(token: str) -> None:
    if User.objects.exists():
        raise NotFound("This installation has been set up already. Sign in instead.")
    try:
        _signer().unsign(token, max_age=_LIFETIME)
    except signing.BadSignature:
        raise NotFound("This link is not valid, or has expired. Restart the server to print a new one.") from None


@transaction.atomic
def set_up(token: str, *, email: str, password: str, name: str, slug: str) -> Membership:
    """Make the first admin, who is also an operator, and their tenant unless the command line has made it."""
    check_link(token)
    tenant = Tenant.objects.filter(slug=slug).first() or create_tenant(slug, name)
    member = enrol(system(tenant, OPERATOR), email, password, Role.ADMIN)
    set_operator(member.user, True)
    return member
