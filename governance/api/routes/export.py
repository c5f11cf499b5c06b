from typing import Any

from ninja import Query

from governance.api.routing import Request, Router
from governance.transfer.download import CONTENT_TYPE, download
from governance.transfer.exporting import Selection

router = Router(tags=["export"])

_FILE = {"responses": {200: {"description": "JSON Lines", "content": {CONTENT_TYPE: {"schema": {"type": "string"}}}}}}


@router.get("/export", openapi_extra=_FILE)
def export_memories(request: Request, selection: Query[Selection]) -> Any:
    """The tenant, a scope or an episode, as a file that `memory-admin import` reads. Admins only."""
    return download(request.auth, selection)
