"""Removing content. Each function is one short transaction, and safe to repeat."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance.access.grants import Grants
from governance.access.principals import Principal
from governance.access.scopes import lock_scopes
from governance.erasure.fixtures import wipe_fixtures
from governance.erasure.holds import held
from governance.erasure.queries import held_scope_ids
from governance.evolution.profiles import scrub_erased
from governance.lifecycle import states
from governance.models import (
    CaseComment,
    CaseMemory,
    Decision,
    DecisionState,
    Embedding,
    Entity,
    Episode,
    Erasure,
    Evidence,
    Fact,
    Feedback,
    ImportedRecord,
    Incident,
    IncidentMemory,
    Link,
    LinkKind,
    Memory,
    Mention,
    Message,
    Recall,
    RecallHit,
    RedactedValue,
    ReviewCase,
    Scope,
    Status,
    Transition,
    Verdict,
)
from governance.models.base import is_filled
from governance.models.paging import IN_LIST, slices

SLICE = 20
KEPT = "kept_under_hold"
SHARED = "shared_with_a_hold"  # erased memories with a query, case or incident that also concerns a held scope
_PARTS = (Fact, Embedding, Evidence, RedactedValue, ImportedRecord)
_MASK = "█"  # as long as what it hides, so that other memories' spans still fit


@transaction.atomic
def wipe_memories(principal: Principal, ids: Sequence[UUID], cause: UUID) -> Counter[str]:
    """Exactly these, but for those under a hold. An empty row stays, so that ids in the audit log still resolve."""
    wanted = states.locked(Memory.objects.filter(tenant=principal.tenant, id__in=ids).exclude(status=Status.ERASED))
    holds = held(principal.tenant_id)
    memories = [each for each in wanted if not holds.cover(each.scope.name) and each.status != Status.ERASED]
    counts = Counter({KEPT: sum(holds.cover(each.scope.name) for each in wanted), "memories": len(memories)})
    if not memories:
        return counts
    states.change(principal, memories, Status.ERASED, states.Why("erasure", cause=cause), verdict=Verdict.NONE)

    evidence = Evidence.objects.filter(memory__in=memories)
    episodes = {*evidence.values_list("episode_id", flat=True), *(memory.episode_id for memory in memories)} - {None}
    counts["passages"] = _mask_passages(evidence.exclude(episode=None))
    counts["queries"], sharing = _wipe_queries_that_returned(memories, holds)
    counts[SHARED] = len(sharing | _wipe_discussion(memories, holds))
    empty(memories)
    counts["fixtures"] = wipe_fixtures(memories)
    Episode.objects.filter(id__in=episodes, memories=None, evidence=None, message_count=0).delete()

    scrub_erased({memory.scope_id for memory in memories})
    return counts


def empty(memories: Sequence[Memory]) -> None:
    """The links to what was derived from them stay until the erasure ends, so that it can still follow them."""
    drop_mentions(memories)
    for model in _PARTS:
        model.objects.filter(memory__in=memories).delete()
    Link.objects.filter(Q(origin__in=memories) | Q(target__in=memories) & ~Q(kind=LinkKind.DERIVED_FROM)).delete()
    Memory.objects.filter(id__in=[memory.id for memory in memories]).update(
        text="", speaker="", tags=[], metadata={}, redactions=[], terms=b"", episode=None, content_hash="", identity=""
    )
    Scope.objects.filter(id__in={memory.scope_id for memory in memories}).update(epoch=F("epoch") + 1)


def erased_by(erasure: Erasure) -> QuerySet[Memory]:
    steps = Transition.objects.filter(cause=erasure.id, after=Status.ERASED)
    return Memory.objects.filter(id__in=steps.values("memory_id"))


def leftovers(erasure: Erasure) -> QuerySet[Memory]:
    """Those of its memories that still have text, or anything by which a recall could find them."""
    remains = is_filled("text")
    for model in (*_PARTS, Mention):
        remains |= Q(Exists(model.objects.filter(memory=OuterRef("id"))))
    return erased_by(erasure).filter(remains)


def drop_mentions(memories: Sequence[Memory]) -> None:
    """With the entities that nothing else mentions."""
    mentions = Mention.objects.filter(memory__in=memories)
    entities = list(mentions.values_list("entity_id", flat=True))
    mentions.delete()
    Entity.objects.filter(~Exists(Mention.objects.filter(entity=OuterRef("id"))), id__in=entities).delete()


def _wipe_queries_that_returned(memories: Sequence[Memory], holds: Grants) -> tuple[int, set[UUID]]:
    """How many went, and the memories of which a hold kept one."""
    hits = RecallHit.objects.filter(memory__in=memories)
    if not holds.patterns:
        return wipe_queries(hits.values_list("recall_id", flat=True)), set()
    under_hold, free, sharing = held_scope_ids(memories[0].tenant_id), set(), set()
    for memory_id, recall_id, scopes in hits.values_list("memory_id", "recall_id", "recall__scopes"):
        if under_hold.isdisjoint(scopes):
            free.add(recall_id)
        else:
            sharing.add(memory_id)
    return sum(map(wipe_queries, slices(list(free), IN_LIST))), sharing


def _free_of_holds(members: QuerySet[Any], group: str, holds: Grants) -> tuple[QuerySet[Any, Any], set[UUID]]:
    """The ids of these members' cases or incidents that have no member under a hold, and the memories of the rest."""
    fellows = members.model.objects.filter(holds.condition("memory__scope__"), **{group: OuterRef(group)})
    sharing = set(members.filter(Exists(fellows)).values_list("memory_id", flat=True) if holds.patterns else ())
    return (members.filter(~Exists(fellows)) if sharing else members).values(group), sharing


def _wipe_discussion(memories: Sequence[Memory], holds: Grants) -> set[UUID]:
    """What people wrote about a memory is likely to quote it. Returns the memories of which a hold kept some."""
    cases, in_held_cases = _free_of_holds(CaseMemory.objects.filter(memory__in=memories), "case_id", holds)
    Transition.objects.filter(memory__in=memories).update(reason="")
    Feedback.objects.filter(memory__in=memories).update(actor={})
    CaseComment.objects.filter(case_id__in=cases).delete()
    decisions = Decision.objects.filter(case_id__in=cases)
    Transition.objects.filter(cause__in=decisions.values("id")).update(reason="")
    decisions.update(reason="", options={})
    decisions.filter(state=DecisionState.PROPOSED).update(state=DecisionState.WITHDRAWN)
    ReviewCase.objects.filter(id__in=cases).update(proposed_by="")
    listed = IncidentMemory.objects.filter(memory__in=memories)
    incidents, in_held_incidents = _free_of_holds(listed, "incident_id", holds)
    Transition.objects.filter(cause__in=incidents).update(reason="")
    Incident.objects.filter(id__in=incidents).update(reason="", undo_reason="")
    return in_held_cases | in_held_incidents


def _mask_passages(evidence: Iterable[Evidence]) -> int:
    spans: dict[tuple[UUID | None, int], list[tuple[int, int]]] = defaultdict(list)
    for each in evidence:
        for span in each.spans:
            spans[each.episode_id, span["message"]].append((span["start"], span["end"]))
    for (episode_id, position), hidden in spans.items():
        for message in Message.objects.filter(episode_id=episode_id, position=position):  # type: ignore[misc]
            mask(message, hidden)
    return sum(map(len, spans.values()))


def mask(message: Message, spans: Iterable[tuple[int, int]]) -> None:
    for start, end in spans:
        text = message.content
        message.content = text[:start] + _MASK * len(text[start:end]) + text[end:]
    if not message.content.strip(f"{_MASK} \n"):
        message.content = message.name = ""
    message.marks = [mark for mark in message.marks if mark["placeholder"] in message.content]
    message.save(update_fields=["content", "name", "marks"])


@transaction.atomic
def wipe_messages(tenant_id: UUID, ids: Sequence[UUID]) -> Counter[str]:
    """The row stays with its keyed fingerprint, so that a longer copy of the transcript does not bring it back."""
    messages = list(Message.objects.filter(tenant_id=tenant_id, id__in=ids).select_related("episode__scope"))
    lock_scopes(message.episode.scope for message in messages)
    holds = held(tenant_id)
    free = [message for message in messages if not holds.cover(message.episode.scope.name)]
    Message.objects.filter(id__in=[message.id for message in free]).update(content="", name="", marks=[])
    return Counter({"messages": sum(bool(message.content) for message in free), KEPT: len(messages) - len(free)})


def wipe_queries(recall_ids: Iterable[UUID], *, actors_too: bool = False) -> int:
    """Who was shown what, and when, stays on record."""
    fields = {"query": "", "actor": {}} if actors_too else {"query": ""}
    return Recall.objects.filter(id__in=recall_ids).update(**fields)
