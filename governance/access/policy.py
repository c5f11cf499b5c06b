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
Strictness = Literal["lenient", "standard", "strict"]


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
    requests_per_minute: Annotated[int, Field(ge=1)] = 60_000
    max_memories: Annotated[int, Field(ge=1)] | None = None


def policy_of(tenant: Tenant) -> Policy:
    return policy_at(tenant.id, tenant.policy_version)


@lru_cache(maxsize=1024)
def policy_at(tenant_id: UUID, version: int) -> Policy:
    return Policy.model_validate(PolicyVersion.objects.get(tenant_id=tenant_id, version=version).rules)
