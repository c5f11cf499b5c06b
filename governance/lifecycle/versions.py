"""The versions of one memory: which is in force, and which comes back when an edit is withdrawn."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from governance.models import HELD, IN_FORCE, IncidentMemory, Memory, Status, Transition, trust
from governance.models.paging import IN_LIST, slices
from governance.models.prepared import prepared


@prepared
def _in_force(lineage: UUID) -> QuerySet[Memory]:
    return Memory.objects.filter(lineage=lineage, status__in=(Status.ACTIVE, *HELD), released=True)


def others_in_force(memory: Memory) -> list[Memory]:
    """The version in use, and earlier ones that were until a reviewer was asked about them."""
    others = (version for version in _in_force(memory.lineage) if version.id != memory.id)
    return [version for version in others if version.status == Status.ACTIVE or version.id < memory.id]


def later_in_use(memory: Memory) -> Memory | None:
    return next((version for version in others_in_force(memory) if version.id > memory.id), None)


def replaced_by(ids: Iterable[UUID]) -> QuerySet[Memory]:
    """What these took the place of, by an edit, a merge or a move."""
    return Memory.objects.filter(superseded_by__in=ids, status=Status.REPLACED)


def displaced_by(memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """Each edit among these, with the wording that it took out of use, if no other has taken its place.

    An edit to a text that was stored already makes that memory the edit, in another lineage.
    """
    by_id = {memory.id: memory for memory in memories}
    edits: list[tuple[Any, UUID]] = [(memory.id, memory.lineage) for memory in memories if memory.replaces_id]
    by_editing = Transition.objects.filter(memory=OuterRef("id"), after=Status.REPLACED, code="edited", undone=False)
    for ids in slices(list(by_id), IN_LIST):
        edits += replaced_by(ids).filter(Exists(by_editing)).values_list("superseded_by", "lineage")
    for edit_id, lineage in dict.fromkeys(edits):
        edit = by_id[edit_id]
        earlier = _last_wording(edit, lineage)
        if earlier and not others_in_force(edit if lineage == edit.lineage else earlier):
            yield edit, earlier


def _last_wording(edit: Memory, lineage: UUID) -> Memory | None:
    """The last one in use before this edit, passing over those that an incident has matched."""
    replaced = Memory.objects.filter(lineage=lineage, status=Status.REPLACED, released=True)
    by_successor = {version.superseded_by_id: version for version in replaced if _was_in_use(version)}
    earlier = by_successor.pop(edit.id, None)
    while earlier and IncidentMemory.objects.filter(memory=earlier, incident__state__in=IN_FORCE).exists():
        earlier = by_successor.pop(earlier.id, None)
    return earlier


def is_beyond_suspicion(earlier: Memory, edit: Memory) -> bool:
    """Otherwise the harm may have been there before the edit, and rewording it would outlast a suppression."""
    by_someone_else = earlier.writer != edit.writer or trust(earlier.source) > trust(edit.source)
    return by_someone_else and earlier.content_hash != edit.content_hash


def _was_in_use(replaced: Memory) -> bool:
    return replaced.transitions.order_by("created_at", "id").values_list("before", flat=True).last() not in HELD
