"""Appending events, in the transaction of the action that they describe."""

import re
from typing import Any, Protocol
from uuid import UUID

from governance.audit.requests import request_id
from governance.models import AuditEvent
from governance.models.prepared import insert

_CODE = re.compile(r"[a-z0-9_.:-]{0,64}")


class Acting(Protocol):
    @property
    def tenant_id(self) -> UUID: ...

    @property
    def ref(self) -> str: ...


def event(by: Acting, action: str, target: UUID | str, *, reason: str = "", **data: Any) -> AuditEvent:
    """An unsaved event. `action` reads `noun.past_participle`; the rest may hold only ids, codes and numbers."""
    return AuditEvent(
        tenant_id=by.tenant_id,
        actor=by.ref,
        action=action,
        target=_opaque(target),
        reason=_opaque(reason),
        request_id=request_id.get(),
        data={name: _opaque(value) for name, value in data.items() if value is not None},
    )


def record(by: Acting, action: str, target: UUID | str, *, reason: str = "", **data: Any) -> None:
    insert([event(by, action, target, reason=reason, **data)])


def _opaque(value: Any) -> Any:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, int):
        return value
    if isinstance(value, list | tuple):
        return [_opaque(each) for each in value]
    if isinstance(value, str) and _CODE.fullmatch(value):
        return str(value)
    raise ValueError("An audit event may hold only ids, codes and whole numbers.")
