"""What an erasure reaches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q

from governance.lifecycle import versions
from governance.models import Evidence, Link, LinkKind, Memory, Message, Scope
from governance.models.paging import IN_LIST, slices


@dataclass
class Reach:
    memories: set[UUID] = field(default_factory=set)
    messages: set[UUID] = field(default_factory=set)

    def __or__(self, other: "Reach") -> "Reach":
        return Reach(self.memories | other.memories, self.messages | other.messages)

    def scope_names(self) -> set[str]:
        names: set[str] = set()
        for model, path, ids in ((Memory, "scope", self.memories), (Message, "episode__scope", self.messages)):
            for part in slices(list(ids), IN_LIST):
                names.update(model.objects.filter(id__in=part).values_list(f"{path}__name", flat=True).distinct())
        return names


def with_kin(tenant_id: UUID, seeds: Iterable[UUID]) -> set[UUID]:
    """With their other versions, what they were merged or moved from, and all that was derived from any of those."""
    return with_descendants(tenant_id, _closure(tenant_id, set(seeds), upward=True))


def with_descendants(tenant_id: UUID, seeds: Iterable[UUID]) -> set[UUID]:
    return _closure(tenant_id, set(seeds), upward=False)


def _closure(tenant_id: UUID, found: set[UUID], *, upward: bool) -> set[UUID]:
    found, frontier = set(found), list(found)
    derivations = Link.objects.filter(tenant_id=tenant_id, kind=LinkKind.DERIVED_FROM)
    while frontier:
        kin: set[UUID] = set()
        for ids in slices(frontier, IN_LIST):
            lineages = Memory.objects.filter(id__in=ids).values("lineage")
            kin.update(Memory.objects.filter(lineage__in=lineages).values_list("id", flat=True))
            if upward:
                kin.update(versions.replaced_by(ids).values_list("id", flat=True))
            else:
                kin.update(derivations.filter(target_id__in=ids).values_list("origin_id", flat=True))
        frontier = list(kin - found)
        found |= kin
    return found


def of_memory(tenant_id: UUID, memory_id: UUID) -> Reach:
    return Reach(with_kin(tenant_id, [memory_id]))


def of_message(tenant_id: UUID, message_id: UUID) -> Reach:
    messages = set(Message.objects.filter(tenant_id=tenant_id, id=message_id).values_list("id", flat=True))
    return Reach(with_kin(tenant_id, citing(messages)), messages)


def citing(message_ids: set[UUID]) -> set[UUID]:
    """The memories that were drawn from these messages."""
    found = set()
    for ids in slices(sorted(message_ids), IN_LIST):
        places = set(Message.objects.filter(id__in=ids).values_list("episode_id", "position"))
        evidence = Evidence.objects.filter(episode_id__in={episode_id for episode_id, _ in places})
        for memory_id, episode_id, spans in evidence.values_list("memory_id", "episode_id", "spans"):
            if any((episode_id, span["message"]) in places for span in spans):
                found.add(memory_id)
    return found


def of_episode(tenant_id: UUID, episode_id: UUID) -> Reach:
    said_there = Q(episode_id=episode_id) | Q(id__in=Evidence.objects.filter(episode_id=episode_id).values("memory"))
    memories = Memory.objects.filter(said_there, tenant_id=tenant_id).values_list("id", flat=True)
    messages = Message.objects.filter(tenant_id=tenant_id, episode_id=episode_id).values_list("id", flat=True)
    return Reach(with_kin(tenant_id, memories), set(messages))


def of_scope(tenant_id: UUID, scope_id: UUID | None) -> Reach:
    scopes = Scope.objects.filter(tenant_id=tenant_id, id=scope_id) if scope_id else Scope.objects.none()
    memories = Memory.objects.filter(scope__in=scopes).values_list("id", flat=True)
    messages = Message.objects.filter(episode__scope__in=scopes).values_list("id", flat=True)
    return Reach(with_kin(tenant_id, memories), set(messages))
