"""Which records a tenant has already imported, by keyed digest."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar
from uuid import UUID

from pydantic import BaseModel

from governance.hashing import keyed_digest
from governance.models import ImportedRecord, Memory
from governance.models.prepared import insert

RecordT = TypeVar("RecordT", bound=BaseModel)


def digest_of(tenant_id: UUID, *parts: object) -> str:
    return keyed_digest(tenant_id, "imported", *parts)


def known(digests: Iterable[str]) -> dict[str, UUID | None]:
    """The memory that each became."""
    return dict(ImportedRecord.objects.filter(digest__in=list(digests)).values_list("digest", "memory_id"))


def unseen(tenant_id: UUID, records: Iterable[RecordT]) -> dict[str, RecordT]:
    by_digest = {digest_of(tenant_id, each.model_dump(exclude_unset=True)): each for each in records}
    seen = known(by_digest)
    return {digest: each for digest, each in by_digest.items() if digest not in seen}


def entry(digest: str, memory: Memory) -> ImportedRecord:
    return ImportedRecord(tenant_id=memory.tenant_id, digest=digest, scope_id=memory.scope_id, memory_id=memory.id)


def enter(memories: Mapping[str, Memory], *, moving: Collection[str]) -> None:
    """By digest. Those that are `moving` led to an earlier version until now."""
    if moving:
        ImportedRecord.objects.filter(digest__in=list(moving)).delete()
    insert(entry(digest, memory) for digest, memory in memories.items())
