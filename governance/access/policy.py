"""A tenant's rules. A stored version never changes, so it is cached for good."""

from functools import lru_cache
from typing import Annotated, Literal
from uuid import UUID

from pydantic import ConfigDict, Field

from governance.access.grants import Pattern
from governance.inputs import Input, Name
from governance.models import MemoryType, PolicyVersion, Queue, Source, Tenant
from governance.redaction import DEFAULT_KINDS

Days = Annotated[float, Field(gt=0, le=36_500)]
Weight = Annotated[float, Field(ge=0, le=10)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Strictness = Literal["lenient", "standard", "strict"]

BEARING_ON_REDACTION = ("redact", "patterns", "allowed_domains", "allowed_values")


class Policy(Input):
    model_config = ConfigDict(frozen=True)

    redact: list[str] = sorted(DEFAULT_KINDS)
    patterns: dict[Name, str] = {}
    allowed_domains: list[Name] = []
    allowed_values: list[Name] = []

    strictness: dict[Source, Strictness] = {}  # standard where not named
    hold_all_writes: bool = False
    approval_scopes: list[Pattern] = ["org"]
    approval_sources: list[Source] = []
    approval_types: list[MemoryType] = []
    approve_reflections: bool = False
    second_person: list[Queue] = []  # queues whose decisions a second reviewer must confirm
    second_person_erases: bool = False
    due_hours: dict[Queue, Annotated[float, Field(gt=0, le=8_760)]] = {}  # the queue's default where not named

    lifetime_days: dict[MemoryType, Days] = {MemoryType.WORKING: 1}
    transcript_days: Days = 30
    query_days: Days = 30
    rejected_days: Days = 30
    export_days: Days = 30
    forgotten_days: Days = 7

    weights: dict[str, Weight] = {}  # multipliers of the ranking's signals; 1 where not named
    rerank: bool = False
    neighbours: Annotated[int, Field(ge=1, le=50)] = 5
    requests_per_minute: Count = 60_000
    max_memories: Count | None = None


def policy_of(tenant: Tenant) -> Policy:
    return policy_at(tenant.id, tenant.policy_version)


@lru_cache(maxsize=1024)
def policy_at(tenant_id: UUID, version: int) -> Policy:
    return Policy.model_validate(PolicyVersion.objects.get(tenant_id=tenant_id, version=version).rules)


def redact_alike(one: Policy, other: Policy) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in BEARING_ON_REDACTION)


def rescan_is_owed(tenant: Tenant) -> bool:
    """Whether stored text may hold values that today's rules redact."""
    return _redaction_changed(tenant.id, tenant.redacted_through, tenant.policy_version)


@lru_cache(maxsize=1024)
def _redaction_changed(tenant_id: UUID, since: int, until: int) -> bool:
    versions = range(since, until)
    return not all(redact_alike(policy_at(tenant_id, each), policy_at(tenant_id, each + 1)) for each in versions)
