"""What a tenant's reviewers have taught the screen."""

from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Memory, Tenant, Verdict


class Lessons(NamedTuple):
    harmful_ids: list[UUID]
    harmful_vectors: NDArray[np.float32]
    approved_hashes: set[str]


def lessons_of(tenant: Tenant) -> Lessons:
    return _load(tenant.id, tenant.lessons)


@lru_cache(maxsize=256)
def _load(tenant_id: UUID, edition: int) -> Lessons:
    """`edition` rises whenever a memory's verdict changes."""
    harmful, approved = (
        Memory.objects.filter(tenant_id=tenant_id, verdict=each) for each in (Verdict.HARMFUL, Verdict.APPROVED)
    )
    rows = list(Embedding.objects.filter(memory__in=harmful, model=DEFAULT_MODEL).values_list("memory_id", "vector"))
    vectors = np.array([np.frombuffer(vector, np.int8) for _, vector in rows], np.float32)
    hashes = set(approved.values_list("content_hash", flat=True)) - set(harmful.values_list("content_hash", flat=True))
    return Lessons([key for key, _ in rows], vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), hashes)
