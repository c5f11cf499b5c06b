from typing import Any
from uuid import UUID

from governance.api.routing import Request, Router
from governance.erasure import proposals
from governance.erasure.requests import ErasureView, describe_erasure

router = Router(tags=["erasure"])


@router.post("/erasures/{uuid:erasure_id}/confirm", response={202: ErasureView})
def confirm_erasure(request: Request, erasure_id: UUID) -> Any:
    """Start one that another admin has proposed. 409 under a legal hold."""
    return 202, describe_erasure(proposals.confirm(request.auth, erasure_id))


@router.post("/erasures/{uuid:erasure_id}/decline", response=ErasureView)
def decline_erasure(request: Request, erasure_id: UUID) -> Any:
    return describe_erasure(proposals.decline(request.auth, erasure_id))
