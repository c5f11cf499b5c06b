"""Refusals are audited too, after the refused action has been rolled back."""

from governance.access.principals import Principal
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, NotFound, Refusal

_CODES = {Forbidden: "forbidden", NotFound: "not_found", Conflict: "conflict"}


def record_refusal(principal: Principal, refusal: Refusal, operation: str) -> None:
    if code := _CODES.get(type(refusal)):
        record(principal, "request.refused", operation.lower()[:64], reason=code)
