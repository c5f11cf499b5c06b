from typing import Any
from uuid import UUID

from ninja import Query

from governance import limits
from governance.access import gate
from governance.access.describe import MemoryView
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.recall.browse import show
from governance.review.adjustments import Promotion, promote_by_hand, undo_adjustment
from governance.review.edits import Edit, edit
from governance.review.exposure import Showing, recalls, returning, shown_with_feedback
from governance.review.moves import Destination, move
from governance.review.provenance import Provenance, provenance
from governance.review.suppression import Reasoned

router = Router(tags=["tracing"])


@router.get("/memories/{uuid:memory_id}/provenance", response=Provenance)
def get_provenance(request: Request, memory_id: UUID) -> Any:
    """Agent keys get no passages, reasons or names."""
    return provenance(request.auth, gate.memory(request.auth, memory_id), limits.PAGE)


@router.get("/memories/{uuid:memory_id}/exposure", response=Page[Showing])
def list_exposure(request: Request, memory_id: UUID, paging: Query[Paging]) -> Any:
    """The recalls that returned it, newest first. An agent key gets only its own."""
    memory = gate.memory(request.auth, memory_id)
    rows = returning(recalls(request.auth), memory)
    return paged(rows, paging, lambda page: shown_with_feedback(request.auth, page, memory))


@router.post("/memories/{uuid:memory_id}/promote", response=MemoryView)
def promote_memory(request: Request, memory_id: UUID, body: Promotion) -> Any:
    """Make a working memory last."""
    return show(request.auth, [promote_by_hand(request.auth, memory_id, body)])[0]


@router.post("/memories/{uuid:memory_id}/edit", response=MemoryView)
def edit_memory(request: Request, memory_id: UUID, body: Edit) -> Any:
    """A new version with this text, which keeps everything else. It may be held, like any write."""
    return show(request.auth, [edit(request.auth, memory_id, body)])[0]


@router.post("/memories/{uuid:memory_id}/move", response=MemoryView)
def move_memory(request: Request, memory_id: UUID, body: Destination) -> Any:
    """The new memory in that scope. If the scope is wider, it is `pending` until a reviewer approves."""
    return show(request.auth, [move(request.auth, memory_id, body.scope, body.reason)])[0]


@router.post("/memories/{uuid:memory_id}/undo", response=MemoryView)
def undo_memory_change(request: Request, memory_id: UUID, body: Reasoned) -> Any:
    """Take back its latest promotion, move or edit."""
    return show(request.auth, [undo_adjustment(request.auth, memory_id, body.reason)])[0]
