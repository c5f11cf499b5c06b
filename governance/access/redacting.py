"""Redaction under a tenant's policy."""

from functools import lru_cache
from uuid import UUID

from governance.access.policy import Policy, policy_at
from governance.hashing import tenant_key
from governance.inputs import Actor
from governance.models import Tenant
from governance.redaction import Redactor, Rules

# Callers name their users and runs by these, and exposure reports must be able to say who was meant.
_USED_AS_IDS = frozenset({"email", "phone", "name", "address", "ip"})


def redactor_under(policy: Policy, tenant_id: UUID, *, sparing: frozenset[str] = frozenset()) -> Redactor:
    rules = Rules(
        kinds=frozenset(policy.redact) - sparing,
        patterns=tuple(policy.patterns.items()),
        allowed_domains=frozenset(policy.allowed_domains),
        allowed_values=frozenset(policy.allowed_values),
    )
    return Redactor(rules, tenant_key(tenant_id))


@lru_cache(maxsize=1024)
def _redactor(tenant_id: UUID, version: int, sparing: frozenset[str]) -> Redactor:
    return redactor_under(policy_at(tenant_id, version), tenant_id, sparing=sparing)


def redactor_of(tenant: Tenant) -> Redactor:
    return _redactor(tenant.id, tenant.policy_version, frozenset())


def redact(tenant: Tenant, text: str) -> str:
    """For reasons, comments, queries and any other free text."""
    return redactor_of(tenant).text(text).text


def redact_identifier(tenant: Tenant, identifier: str) -> str:
    return _redactor(tenant.id, tenant.policy_version, _USED_AS_IDS).text(identifier).text


def redact_actor(tenant: Tenant, actor: Actor | None) -> dict[str, str]:
    given = actor.model_dump(exclude_none=True) if actor else {}
    return {name: (redact if name == "purpose" else redact_identifier)(tenant, value) for name, value in given.items()}
