"""The link that makes the first admin. It works only while nobody has an account, outside the demo."""

from datetime import timedelta

from django.core import signing
from django.db import transaction

from governance.access.members import enrol
from governance.access.operators import set_operator
from governance.access.principals import OPERATOR, system
from governance.access.tenants import create_tenant
from governance.errors import Invalid, NotFound
from governance.models import Membership, Role, Tenant, User

DEMO_DOMAIN = "demo.example"
_LIFETIME = timedelta(days=1)


def _is_set_up() -> bool:
    return User.objects.exclude(email__endswith=f"@{DEMO_DOMAIN}").exists()


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first run", sep=".")


def first_run_link(base_url: str) -> str | None:
    return None if _is_set_up() else f"{base_url.rstrip('/')}/setup/{_signer().sign('start')}/"


def check_link(token: str) -> None:
    if _is_set_up():
        raise NotFound("This installation has been set up already. Sign in instead.")
    try:
        _signer().unsign(token, max_age=_LIFETIME)
    except signing.BadSignature:
        raise NotFound("This link is not valid, or has expired. Restart the server to print a new one.") from None


@transaction.atomic
def set_up(token: str, *, email: str, password: str, name: str, slug: str) -> Membership:
    """Make the first admin, who is also an operator, and their tenant unless the command line has made it."""
    check_link(token)
    if email.lower().endswith(f"@{DEMO_DOMAIN}"):  # the link would go on working
        raise Invalid(f"Addresses at {DEMO_DOMAIN} are the demo's. Use your own.")
    tenant = Tenant.objects.filter(slug=slug).first() or create_tenant(slug, name)
    member = enrol(system(tenant, OPERATOR), email, password, Role.ADMIN)
    set_operator(member.user, True)
    return member
