from typing import Any

from ninja import Query

from governance.api.openapi import gives_a_file
from governance.api.routing import Request, Router
from governance.transfer.download import JSON_LINES, download
from governance.transfer.exporting import Selection

router = Router(tags=["export"])


@router.get("/export", openapi_extra=gives_a_file(JSON_LINES))
def export_memories(request: Request, selection: Query[Selection]) -> Any:
    """The tenant, a scope or an episode, as a file that `memory-admin import` reads. Admins only."""
    return download(request.auth, selection)
