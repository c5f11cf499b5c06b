"""Announcing that a memory's verdict has changed, for the screen in every process."""

from governance.models import Memory, Tenant
from governance.models.prepared import increment, update


def announce_verdict(memory: Memory) -> None:
    """Call in the change's transaction. It locks the tenant, so lessons are numbered in the order of their commits."""
    memory.lesson = increment(Tenant(id=memory.tenant_id), "lessons")
    update([memory], ["lesson"])
