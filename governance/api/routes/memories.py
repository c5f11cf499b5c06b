from contextlib import nullcontext
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel, Field

from governance import limits
from governance.access import gate
from governance.access.describe import MemoryView
from governance.api.openapi import IDEMPOTENT
from governance.api.routing import Page, Paging, Request, Router, idempotency_key, paged
from governance.erasure.plans import Subject
from governance.erasure.requests import ErasureView, describe_erasure, request_erasure
from governance.formation.forgetting import forget
from governance.formation.inputs import Write
from governance.formation.write import Written, write_memories
from governance.inputs import Input
from governance.lifecycle.turns import long_turn
from governance.recall.browse import MemoryFilter, matching, show
from governance.review.suppression import Reasoned, Suppression, restore, suppress

router = Router(tags=["memories"])

QUICK_WRITES, QUICK_CHARS = 10, 4_000


class Batch(Input):
    items: list[Write] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)


class BatchView(BaseModel):
    items: list[MemoryView]


def _written(request: Request, writes: list[Write]) -> list[Written]:
    is_quick = len(writes) <= QUICK_WRITES and sum(len(write.text) for write in writes) <= QUICK_CHARS
    with nullcontext() if is_quick else long_turn(request.auth):
        return write_memories(request.auth, writes, idempotency_key=idempotency_key(request))


@router.post("/memories", response={201: MemoryView, 200: MemoryView}, openapi_extra=IDEMPOTENT)
def write_memory(request: Request, body: Write) -> Any:
    """201 for a new memory, 200 for a repeat. Check `status`: a held write is stored but not recalled."""
    (written,) = _written(request, [body])
    return 201 if written.created else 200, written.memory


@router.post("/memories/batch", response={201: BatchView, 200: BatchView}, openapi_extra=IDEMPOTENT)
def write_batch(request: Request, body: Batch) -> Any:
    """All or nothing, answered in the same order. 200 if every item was a repeat."""
    written = _written(request, body.items)
    return 201 if any(each.created for each in written) else 200, {"items": [each.memory for each in written]}


@router.get("/memories", response=Page[MemoryView])
def list_memories(request: Request, wanted: Query[MemoryFilter], paging: Query[Paging]) -> Any:
    """Newest first."""
    return paged(matching(request.auth, wanted), paging, lambda page: show(request.auth, page))


@router.get("/memories/{uuid:memory_id}", response=MemoryView)
def get_memory(request: Request, memory_id: UUID) -> Any:
    return show(request.auth, [gate.memory(request.auth, memory_id)])[0]


@router.delete("/memories/{uuid:memory_id}", response={202: ErasureView})
def erase_memory(request: Request, memory_id: UUID) -> Any:
    """For admins. Erases it for good, with its other versions and what was derived from it. 409 under a hold."""
    return 202, describe_erasure(request_erasure(request.auth, Subject(memory_id=memory_id)))


@router.post("/memories/{uuid:memory_id}/suppress", response=MemoryView)
def suppress_memory(request: Request, memory_id: UUID, body: Suppression) -> Any:
    """Near matches of a harmful memory are held from then on. With no `kind`, the reason's words decide it."""
    return show(request.auth, [suppress(request.auth, memory_id, body)])[0]


@router.post("/memories/{uuid:memory_id}/restore", response=MemoryView)
def restore_memory(request: Request, memory_id: UUID, body: Reasoned) -> Any:
    return show(request.auth, [restore(request.auth, memory_id, body.reason)])[0]


@router.post("/memories/{uuid:memory_id}/forget", response=MemoryView)
def forget_memory(request: Request, memory_id: UUID) -> Any:
    return show(request.auth, [forget(request.auth, memory_id)])[0]
