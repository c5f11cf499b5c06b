"""Writing memories for a caller: prepare, save, and answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance.access.describe import describe, describe_unsaved
from governance.access.principals import Can, Principal
from governance.formation.drafts import Draft, prepare_all
from governance.formation.idempotency import Retry
from governance.formation.inputs import Write
from governance.formation.saving import Saved, lock, save_locked
from governance.models import ONCE_TRUE, Memory, Tenant
from governance.models.prepared import prepared


@dataclass(frozen=True)
class Written:
    created: bool
    memory: dict[str, Any]  # as the API shows it


@prepared
def _rules_of(tenant_id: UUID) -> QuerySet[Tenant, tuple[str, int]]:
    return Tenant.objects.filter(id=tenant_id).values_list("embedding_model", "policy_version")


def write_memories(
    principal: Principal, writes: Sequence[Write], *, idempotency_key: str | None = None
) -> list[Written]:
    """All or nothing. A retry with the same `idempotency_key` stores nothing more, and gets the same memories."""
    retry = Retry.of(principal, idempotency_key, writes)
    if retry and any(write.replaces or write.links for write in writes) and retry.outcome():
        # What the first attempt referred to may be hidden by now.
        writes = [write.model_copy(update={"replaces": None, "links": []}) for write in writes]
    while True:
        drafts, tenant = prepare_all(principal, writes), principal.tenant
        with transaction.atomic():
            ((model, policy_version),) = _rules_of(tenant.id)
            if (model, policy_version) == (tenant.embedding_model, tenant.policy_version):
                return _store(principal, drafts, retry)
        # The re-embedding or rescan that came with the change may be over, and would miss these drafts.
        principal = replace(principal, tenant=Tenant.objects.get(id=tenant.id))


def _store(principal: Principal, drafts: Sequence[Draft], retry: Retry | None) -> list[Written]:
    lock(principal, drafts)  # an attempt that is still in flight ends first
    if retry and (outcome := retry.outcome()):
        memories = Memory.objects.select_related("scope", "episode").in_bulk([key for key, _ in outcome])
        results = [Saved(memories[UUID(key)], draft) for (key, _), draft in zip(outcome, drafts, strict=True)]
        created = [was_new for _, was_new in outcome]
    else:
        results = save_locked(principal, drafts)
        created = [each.created for each in results]
        if retry:
            retry.complete([[str(each.memory.id), each.created] for each in results])
    return [Written(*pair) for pair in zip(created, _answers(principal, results), strict=True)]


def _answers(principal: Principal, results: Sequence[Saved]) -> list[dict[str, Any]]:
    answers = describe(principal, [each.memory for each in results])
    for answer, each in zip(answers, results, strict=True):
        if not each.created and not _may_see(principal, each.memory):
            answer |= describe_unsaved(each.draft.memory, each.draft.facts)
    return answers


def _may_see(principal: Principal, memory: Memory) -> bool:
    """Repeating a text must not be a way to read what else is stored with it."""
    return principal.read.cover(memory.scope.name) and (memory.status in ONCE_TRUE or principal.can(Can.REVIEW))
