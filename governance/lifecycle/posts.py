"""Telling profiles that their posts have changed. The caller has locked the memories' scopes."""

from collections.abc import Iterable

from django.db.models import F

from governance.models import Memory, MemoryType, Profile, ScopeKind

POST_TAG = "post"


def posts_written(memories: Iterable[Memory]) -> None:
    """Costs no query unless one of them is a post."""
    tagged = (memory for memory in memories if memory.type == MemoryType.EPISODIC and POST_TAG in memory.tags)
    for scope in {memory.scope for memory in tagged if memory.scope.kind == ScopeKind.USER}:
        if not Profile.objects.filter(scope=scope).update(due=True, revision=F("revision") + 1):
            Profile.objects.create(tenant_id=scope.tenant_id, scope=scope, due=True)


def post_changed(memory: Memory) -> None:
    """Erasure may have taken the tag off by now, so any episodic memory counts."""
    if POST_TAG in memory.tags:
        posts_written([memory])
    elif memory.type == MemoryType.EPISODIC:
        Profile.objects.filter(scope_id=memory.scope_id).update(due=True, revision=F("revision") + 1)
