"""The episode that a write or a transcript belongs to."""

from uuid import UUID

from django.db.models import QuerySet

from governance.models import Episode, Scope
from governance.models.prepared import insert, prepared


@prepared
def _episodes_with(tenant_id: UUID, scope_id: UUID, key: str) -> QuerySet[Episode]:
    return Episode.objects.filter(tenant_id=tenant_id, scope_id=scope_id, key=key)


def open_episode(scope: Scope, key: str, name: str) -> Episode:
    """Find or make it. The caller has locked the scope."""
    for episode in _episodes_with(scope.tenant_id, scope.id, key):
        return episode
    episode = Episode(tenant_id=scope.tenant_id, scope=scope, key=key, name=name)
    insert([episode])
    return episode
