"""The erasure job. It can stop anywhere and start again."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Model

from governance.access.principals import Principal, system
from governance.erasure import queries, scopes
from governance.erasure import reach as reaching
from governance.erasure.holds import held
from governance.erasure.people import Person
from governance.erasure.sweeping import paced
from governance.erasure.wiping import KEPT, SLICE, erased_by, wipe_memories, wipe_messages, wipe_queries
from governance.models import (
    CaseComment,
    Decision,
    Episode,
    Erasure,
    ErasureKind,
    ErasureState,
    Evidence,
    Expectation,
    Feedback,
    Fixture,
    Hold,
    Incident,
    Job,
    Link,
    Recall,
    Reflection,
    Submission,
    Transition,
)
from governance.models.base import is_filled
from governance.models.paging import slices
from memory_admin.home import folder

KIND = "erase"
_REACH = {
    ErasureKind.MEMORY: reaching.of_memory,
    ErasureKind.MESSAGE: reaching.of_message,
    ErasureKind.EPISODE: reaching.of_episode,
}
# The way from a note to its scope, where it has one, to see whether a hold keeps it.
_SCOPE_OF_NOTE: dict[type[Model], str] = {
    Evidence: "memory__scope__",
    Feedback: "memory__scope__",
    Transition: "memory__scope__",
    Episode: "scope__",
    Decision: "case__members__memory__scope__",
    CaseComment: "case__members__memory__scope__",
    Incident: "members__memory__scope__",
    Fixture: "scopes__",
    Expectation: "fixture__scopes__",
    Reflection: "profile__scope__",
}


def run_erasure(job: Job) -> dict[str, Any]:
    erasure = Erasure.objects.get(id=job.arguments["erasure"])
    if erasure.state == ErasureState.ERASING:
        principal = system(job.tenant, job.requested_by)  # it goes on even if they have lost access since
        person = Person.unsealed(job.tenant, erasure.search["person"]) if "person" in erasure.search else None
        # A worker may derive a new memory from one that is still to go, so look again until nothing more goes.
        while wipe(principal, erasure, _still_to_go(erasure, person)):
            pass
        _wipe_the_rest(erasure, person)
        finish(erasure)
    return {"erasure_id": str(erasure.id)}


def _still_to_go(erasure: Erasure, person: Person | None) -> reaching.Reach:
    if erasure.kind in _REACH and erasure.target:
        reach = _REACH[ErasureKind(erasure.kind)](erasure.tenant_id, erasure.target)
    else:
        reach = reaching.of_scope(erasure.tenant_id, erasure.target)
    if person:
        reach |= _noted(erasure, person.mentions())
    # What has gone can no longer be found by its words or its episode.
    gone = set(erased_by(erasure).values_list("id", flat=True))
    return reaching.Reach((reach.memories | reaching.with_descendants(erasure.tenant_id, gone)) - gone, reach.messages)


def _noted(erasure: Erasure, mentions: reaching.Reach) -> reaching.Reach:
    """With those of earlier passes. Some memories are found only through messages, and messages go first."""
    known = set(map(UUID, erasure.search.get("found", ())))
    if mentions.messages and not mentions.memories <= known:
        erasure.search["found"] = sorted(map(str, known | mentions.memories))
        erasure.save(update_fields=["search"])
    return mentions | reaching.Reach(known)


def wipe(principal: Principal, erasure: Erasure, reach: reaching.Reach) -> bool:
    """True if anything went. Messages go first, which stops their extraction; then the oldest memories.

    In that order, a merge still leads to its parents if this is interrupted.
    """
    total: Counter[str] = Counter()
    for ids in paced(slices(sorted(reach.messages), SLICE)):
        with transaction.atomic():
            total += count(erasure, wipe_messages(erasure.tenant_id, ids))
    for ids in paced(slices(sorted(reach.memories), SLICE)):
        with transaction.atomic():
            total += count(erasure, wipe_memories(principal, ids, erasure.id))
    _store(erasure, {KEPT: total[KEPT]})
    return bool(total["memories"] or total["messages"])


def count(erasure: Erasure, more: Counter[str]) -> Counter[str]:
    """Add to the erasure's totals. What a hold kept is counted afresh on each pass instead."""
    _store(erasure, {name: erasure.counts.get(name, 0) + each for name, each in more.items() if name != KEPT})
    return more


def _store(erasure: Erasure, counts: dict[str, int]) -> None:
    erasure.counts = {name: each for name, each in (erasure.counts | counts).items() if each}
    erasure.save(update_fields=["counts"])


def _wipe_the_rest(erasure: Erasure, person: Person | None) -> None:
    tenant_id, target = erasure.tenant_id, erasure.target
    if erasure.search.get("terms"):
        with_query = Recall.objects.filter(is_filled("query"))
        for ids in queries.recalls_where(tenant_id, with_query, queries.quoting(erasure.search)):
            count(erasure, Counter(queries=wipe_queries(ids)))
    if erasure.kind == ErasureKind.EPISODE and KEPT not in erasure.counts:
        # Its messages' fingerprints stay, so that a longer copy of the transcript does not bring it back.
        Submission.objects.filter(episode_id=str(target)).delete()
        Episode.objects.filter(tenant_id=tenant_id, id=str(target)).update(name=str(target))
    if erasure.kind in (ErasureKind.SCOPE, ErasureKind.PERSON) and target and not held(tenant_id).everything:
        for ids in queries.recalls_where(tenant_id, Recall.objects.all(), lambda recall: str(target) in recall.scopes):
            wipe_queries(ids, actors_too=True)
        scopes.remove_remains(target)
    if person:
        _wipe_notes(erasure, person)
    delete_packs(tenant_id)


def _wipe_notes(erasure: Erasure, person: Person) -> None:
    under_hold = queries.held_scope_ids(erasure.tenant_id)
    for row, fields in person.notes():
        if row != erasure and not is_note_held(row, erasure.tenant_id, under_hold):
            emptied = {field: type(getattr(row, field))() for field in fields}
            if isinstance(row, Episode):  # it goes on, so it needs a name
                emptied["name"] = str(row.id)
            count(erasure, Counter(notes=type(row)._default_manager.filter(pk=row.pk).update(**emptied)))
    for submission in Submission.objects.filter(tenant_id=erasure.tenant_id):
        if person.is_named_in(submission.actor, submission.tags, submission.metadata):
            Submission.objects.filter(id=submission.id).update(actor={}, tags=[], metadata={})


def is_note_held(row: Model, tenant_id: UUID, under_hold: set[str]) -> bool:
    if isinstance(row, Recall):
        return not under_hold.isdisjoint(row.scopes)
    if isinstance(row, Hold):
        return row.released_at is None
    path = _SCOPE_OF_NOTE.get(type(row))
    return bool(path) and type(row)._default_manager.filter(held(tenant_id).condition(str(path)), pk=row.pk).exists()


def delete_packs(tenant_id: UUID) -> None:
    """Of the files that we keep, only evidence packs hold names and free text. Memory exports are streamed."""
    for pack in (folder("exports") / str(tenant_id)).glob("*.zip"):
        pack.unlink(missing_ok=True)


def finish(erasure: Erasure) -> None:
    """The rows are gone. The scrub follows, and then the receipt."""
    Link.objects.filter(target__in=erased_by(erasure)).delete()
    Erasure.objects.filter(id=erasure.id, state=ErasureState.ERASING).update(state=ErasureState.SCRUBBING, search={})
