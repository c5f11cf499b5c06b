"""Making a retry safe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel

from governance.access.principals import Principal
from governance.errors import Conflict, Invalid
from governance.hashing import keyed_digest
from governance.models import WriteReceipt
from governance.models.prepared import insert, prepared

_LONGEST_KEY = 255


@prepared
def _receipts(key: str) -> QuerySet[WriteReceipt, tuple[str, Any]]:
    return WriteReceipt.objects.filter(key=key).values_list("request", "outcome")


@dataclass(frozen=True)
class Retry:
    """One request under an Idempotency-Key."""

    tenant_id: UUID
    key: str
    request: str

    @classmethod
    def of(cls, principal: Principal, key: str | None, bodies: Sequence[BaseModel]) -> Self | None:
        if not key:
            return None
        if len(key) > _LONGEST_KEY:
            raise Invalid(f"Idempotency-Key must be at most {_LONGEST_KEY} characters.")
        request = keyed_digest(principal.tenant_id, [body.model_dump(exclude_unset=True) for body in bodies])
        return cls(principal.tenant_id, keyed_digest(principal.tenant_id, principal.ref, key), request)

    def outcome(self) -> Any:
        """What an earlier attempt did, or None."""
        for request, outcome in _receipts(self.key):
            if request != self.request:
                raise Conflict("This Idempotency-Key was already used for a different request.")
            return outcome
        return None

    def complete(self, outcome: Any) -> None:
        """Call in the request's transaction, after locking its scopes and finding that `outcome()` is None."""
        insert([WriteReceipt(tenant_id=self.tenant_id, key=self.key, request=self.request, outcome=outcome)])
