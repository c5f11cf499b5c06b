"""An agent's request to forget. It can be taken back until retention erases the memory."""

from uuid import UUID

from django.db.models import Exists

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.errors import Conflict
from governance.lifecycle import states
from governance.models import ENDED, Memory, Status, Transition


def forget(principal: Principal, memory_id: UUID, *, ended_too: bool = False) -> Memory:
    """Asking twice is the same as asking once, so a retry is safe. The past is kept unless `ended_too`."""
    own_requests = Transition.objects.filter(memory_id=memory_id, made_by=principal.ref, after=Status.FORGOTTEN)
    forgotten = gate.scoped_rows(principal, Memory, Can.USE).filter(Exists(own_requests), status=Status.FORGOTTEN)
    if already := forgotten.filter(id=memory_id).first():
        return already
    memory = gate.memory(principal, memory_id)
    principal.require_write(memory.scope.name)
    if memory.status in ENDED and not ended_too:
        raise Conflict(f"A memory that is {memory.status} cannot become forgotten.")
    return states.change(principal, [memory], Status.FORGOTTEN, states.Why("agent_request"))[0]
