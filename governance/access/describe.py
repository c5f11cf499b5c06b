"""A memory as callers see it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel

from governance.access.gate import may_recall
from governance.access.policy import rescan_is_owed
from governance.access.principals import Principal
from governance.access.redacting import redact, redactor_of
from governance.models import (
    HELD,
    CaseMemory,
    CaseStatus,
    Fact,
    Link,
    LinkKind,
    Memory,
    MemoryType,
    Source,
    Status,
    Tenant,
)
from governance.models.prepared import prepared


class FactView(BaseModel):
    subject: str
    predicate: str
    object: str
    single_valued: bool
    valid_from: datetime
    valid_to: datetime | None


class LinkView(BaseModel):
    kind: LinkKind
    memory_id: UUID


class RedactionView(BaseModel):
    field: str
    kind: str
    placeholder: str


class MemoryView(BaseModel):
    """The shape of what `describe` returns."""

    id: UUID
    lineage: UUID
    status: Status
    text: str
    scope: str
    type: MemoryType
    source: Source
    speaker: str | None
    episode: str | None
    tags: list[str]
    metadata: dict[str, Any]
    importance: float
    created_at: datetime
    observed_at: datetime
    valid_from: datetime
    valid_to: datetime | None
    replaces: UUID | None
    superseded_by: UUID | None
    redactions: list[RedactionView]
    facts: list[FactView]
    links: list[LinkView]
    conflicts_with: list[UUID]
    case_id: UUID | None


DESCRIBED = [field.name for field in Memory._meta.concrete_fields if field.name in MemoryView.model_fields]
DESCRIBED.append("policy_version")


@prepared
def _facts_of(ids: list[UUID]) -> QuerySet[Fact]:
    return Fact.objects.filter(memory_id__in=ids).order_by("id")


@prepared
def _links_of(ids: list[UUID]) -> QuerySet[Link, Any]:
    links = Link.objects.filter(Q(origin_id__in=ids) | Q(target_id__in=ids, kind=LinkKind.CONFLICTS_WITH))
    ends = [f"{end}__{column}" for end in ("origin", "target") for column in ("id", "scope__name", "status")]
    return links.values_list("kind", *ends)


@prepared
def _open_cases_of(ids: list[UUID]) -> QuerySet[CaseMemory, tuple[UUID, UUID]]:
    return CaseMemory.objects.filter(memory_id__in=ids, case__status=CaseStatus.OPEN).values_list("memory", "case")


def describe(principal: Principal, memories: Sequence[Memory]) -> list[dict[str, Any]]:
    """Of memories that came through the gate with their scope and episode. The caller records the read."""
    ids = list({memory.id for memory in memories})
    facts: dict[UUID, list[Fact]] = defaultdict(list)
    for fact in _facts_of(ids):
        facts[fact.memory_id].append(fact)
    links, conflicts = _visible_links(principal, ids)
    cases = dict(_open_cases_of([memory.id for memory in memories if memory.status in HELD]))
    return [
        _under_todays_rules(principal.tenant, memory, describe_unsaved(memory, facts[memory.id]))
        | {
            "id": memory.id,
            "lineage": memory.lineage,
            "status": memory.status,
            "superseded_by": memory.superseded_by_id,
            "links": links[memory.id],
            "conflicts_with": sorted(conflicts[memory.id]),
            "case_id": cases.get(memory.id),
        }
        for memory in memories
    ]


def _awaits_rescan(tenant: Tenant, memory: Memory) -> bool:
    """A new rule of redaction holds at once, though the rescan takes time and passes over a legal hold."""
    return memory.policy_version != tenant.policy_version and rescan_is_owed(tenant)


def todays_text(tenant: Tenant, memory: Memory) -> str:
    return redact(tenant, memory.text) if _awaits_rescan(tenant, memory) else memory.text


def _under_todays_rules(tenant: Tenant, memory: Memory, shown: dict[str, Any]) -> dict[str, Any]:
    if not _awaits_rescan(tenant, memory):
        return shown
    redactor = redactor_of(tenant)

    def redacted(fields: dict[str, Any], *names: str) -> dict[str, Any]:
        return fields | {name: redactor.json(fields[name])[0] for name in names}

    facts = [redacted(fact, "subject", "predicate", "object") for fact in shown["facts"]]
    return redacted(shown, "text", "speaker", "tags", "metadata") | {"facts": facts}


def describe_unsaved(memory: Memory, facts: Iterable[Fact]) -> dict[str, Any]:
    """The fields that a write itself supplies."""
    return {
        "text": memory.text,
        "scope": memory.scope.name,
        "type": memory.type,
        "source": memory.source,
        "speaker": memory.speaker or None,
        "episode": memory.episode.name if memory.episode_id and memory.episode else None,
        "tags": memory.tags,
        "metadata": memory.metadata,
        "importance": memory.importance,
        "created_at": memory.created_at,
        "observed_at": memory.observed_at,
        "valid_from": memory.valid_from,
        "valid_to": memory.valid_to,
        "replaces": memory.replaces_id,
        "redactions": memory.redactions,
        "facts": [{name: getattr(fact, name) for name in FactView.model_fields} for fact in facts],
    }


def _visible_links(principal: Principal, ids: list[UUID]) -> tuple[dict[UUID, list[Any]], dict[UUID, set[UUID]]]:
    links: dict[UUID, list[Any]] = defaultdict(list)
    conflicts: dict[UUID, set[UUID]] = defaultdict(set)
    for kind, origin, origin_scope, origin_status, target, target_scope, target_status in _links_of(ids):
        if not may_recall(principal, target_scope, target_status):
            continue
        if kind != LinkKind.CONFLICTS_WITH:
            links[origin].append({"kind": kind, "memory_id": target})
        elif may_recall(principal, origin_scope, origin_status):
            conflicts[origin].add(target)
            conflicts[target].add(origin)
    return links, conflicts
