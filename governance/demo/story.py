"""Setting the sample story up, and the way in to it."""

import secrets
from dataclasses import dataclass

from django.db import transaction

from governance.access.keys import NewKey, create_key, revoke_key
from governance.access.members import enrol
from governance.access.principals import OPERATOR, for_member, system
from governance.access.tenants import create_tenant, tenant_named
from governance.demo.stage import Company, Stage
from governance.discovery import submodules
from governance.lifecycle.worker import drain
from governance.models import ApiKey, Role, Tenant, User

_SHOP, _TRAVEL = "demo-outfitters", "demo-travel"
_EMAILS = {role: f"{role}@demo.example" for role in ("admin", "reviewer", "auditor")}
_KEY_NAME = "Your demo key"


@dataclass(frozen=True)
class DemoAccess:
    emails: dict[str, str]
    password: str
    agent_key: str


def load_demo() -> DemoAccess:
    """The story is told once. Every call gives the demo's accounts a new password and key."""
    password = secrets.token_urlsafe(12)
    if Tenant.objects.filter(slug=_SHOP).exists():
        for user in User.objects.filter(email__in=_EMAILS.values()):
            user.set_password(password)
            user.save(update_fields=["password"])
    else:
        with transaction.atomic():
            stage = Stage(_company(_SHOP, "Larch Outfitters", password), _company(_TRAVEL, "Tern Travel", password))
            for chapter in submodules("governance.demo.chapters"):
                chapter.tell(stage)
        drain()
    return DemoAccess(_EMAILS, password, _new_agent_key())


def _company(slug: str, name: str, password: str) -> Company:
    operator = system(create_tenant(slug, name), OPERATOR)
    people = {role: for_member(enrol(operator, email, password, role)) for role, email in _EMAILS.items()}
    return Company(people[Role.ADMIN], people[Role.REVIEWER])


def _new_agent_key() -> str:
    operator = system(tenant_named(_SHOP), OPERATOR)
    for key in ApiKey.objects.filter(tenant=operator.tenant, name=_KEY_NAME):
        revoke_key(operator, key)
    return create_key(operator, NewKey(role=Role.AGENT, name=_KEY_NAME, read=["*"], write=["*"]))[1]
