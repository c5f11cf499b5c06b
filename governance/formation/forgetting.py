"""An agent's request to forget. It can be taken back until retention erases the memory."""

from uuid import UUID

from django.db.models import Exists

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.lifecycle import states
from governance.models import Memory, Status, Transition


def forget(principal: Principal, memory_id: UUID) -> Memory:
    """Asking twice is the same as asking once, so a retry is safe."""
    own_requests = Transition.objects.filter(memory_id=memory_id, made_by=principal.ref, after=Status.FORGOTTEN)
    forgotten = gate.scoped_rows(principal, Memory, Can.USE).filter(Exists(own_requests), status=Status.FORGOTTEN)
    if already := forgotten.filter(id=memory_id).first():
        return already
    memory = gate.memory(principal, memory_id)
    principal.require_write(memory.scope.name)
    return states.change(principal, [memory], Status.FORGOTTEN, states.Why("agent_request"))[0]
