"""Making a working memory last."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from governance.access.principals import Principal
from governance.errors import Conflict
from governance.formation.drafts import identity_of
from governance.lifecycle import states
from governance.models import ABSORBING, Memory, MemoryType, Status


@transaction.atomic
def promote(principal: Principal, memory: Memory, why: states.Why, to: MemoryType = MemoryType.SEMANTIC) -> Memory:
    """Give it a lasting type and that type's lifetime. `states.undo(why.cause)` makes it working memory again.

    The caller has checked the principal's right to do so.
    """
    (memory,) = states.locked([memory])
    if memory.type != MemoryType.WORKING:
        raise Conflict(f"Only working memory can be promoted. This one is {memory.type}.")
    if memory.status not in (Status.ACTIVE, Status.EXPIRED):
        raise Conflict(f"A memory that is {memory.status} cannot be promoted.")
    memory.type = to
    identity = identity_of(memory, memory.scope.name, None)
    if twin := Memory.objects.filter(identity=identity, status__in=ABSORBING).first():
        raise Conflict(f"This scope already has a {to} memory with this text, which is {twin.status}.")
    days = principal.policy.lifetime_days.get(to)
    expires_at = max(timezone.now(), memory.valid_from) + timedelta(days=days) if days else None
    return states.amend(principal, memory, why, type=to, identity=identity, expires_at=expires_at, consolidated=False)
