"""Facts about one subject and single-valued predicate form a timeline, whatever order they arrive in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import Principal
from governance.lifecycle.cases import open_case
from governance.lifecycle.succession import succession
from governance.models import ONCE_TRUE, Fact, Memory, Queue, Status
from governance.models.prepared import prepared


@dataclass(frozen=True)
class Ending:
    """When all of a memory's facts have ended, and through which memory. Both are None if they have not."""

    memory: Memory
    at: datetime | None
    by: UUID | None


@prepared
def _slots_of(memory_ids: list[UUID]) -> QuerySet[Fact, tuple[str]]:
    return Fact.objects.filter(memory_id__in=memory_ids).values_list("slot")


@prepared
def _single_valued(slots: list[str]) -> QuerySet[Fact, tuple[str]]:
    return Fact.objects.filter(slot__in=slots, single_valued=True).values_list("slot").distinct()


@prepared
def _facts_on(slot: str) -> QuerySet[Fact]:
    facts = Fact.objects.filter(slot=slot, memory__status__in=ONCE_TRUE)
    of_memory = ("scope", "status", "source", "expires_at", "facts_end_at", "superseded_by")
    of_fact = ("value", "single_valued", "inferred", "source", "observed_at", "valid_from", "valid_to", "ended_by")
    return (
        facts.select_related("memory")
        .only(*of_fact, *(f"memory__{name}" for name in of_memory))
        .order_by("observed_at", "id")
    )


def slots_of(memory_ids: list[UUID]) -> set[str]:
    return {slot for (slot,) in _slots_of(memory_ids)}


def recompute(principal: Principal, slots: Iterable[str]) -> list[Ending]:
    """Close and reopen the facts on these timelines, and return the memories whose own end has moved."""
    touched: dict[UUID, Memory] = {}
    for (slot,) in _single_valued(list(slots)):
        for fact, successor, doubts in succession(_facts_on(slot)):
            for rival, rule in doubts:
                if fact.memory.status == rival.memory.status == Status.ACTIVE:
                    finding = {"rule": rule, "facts": [str(fact.id), str(rival.id)]}
                    open_case(principal, Queue.CONFLICT, [fact.memory, rival.memory], [finding])
            is_reopened = successor is None and fact.memory.facts_end_at  # as when a repeat has added this fact
            if _close(fact, successor) or is_reopened:
                touched[fact.memory_id] = fact.memory
    endings = [_ending(principal, memory) for memory in touched.values()]
    return [each for each in endings if _has_moved(each)]


def holds_at(facts: Iterable[Mapping[str, Any]], moment: datetime) -> bool:
    """False in the gap of a memory that was true, then not, then true again."""
    spans = [(fact["valid_from"], fact["valid_to"]) for fact in facts]
    return not spans or any(start <= moment and (end is None or moment < end) for start, end in spans)


def _close(fact: Fact, successor: Fact | None) -> bool:
    valid_to = max(successor.valid_from, fact.valid_from) if successor else None
    ended_by = successor.memory_id if successor else None
    if (valid_to, ended_by) == (fact.valid_to, fact.ended_by_id):
        return False
    invalidated_at = timezone.now() if successor else None
    Fact.objects.filter(id=fact.id).update(valid_to=valid_to, ended_by_id=ended_by, invalidated_at=invalidated_at)
    return True


def _ending(principal: Principal, memory: Memory) -> Ending:
    # A repeat states a fact again. It holds while its last statement does, or one that was too trusted to end.
    statements: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    for fact in memory.facts.order_by("observed_at", "id"):
        statements[fact.slot, fact.value].append(fact)
    ended = [
        max(((each.valid_to, each) for each in reversed(facts) if each.valid_to), key=lambda pair: pair[0])
        for facts in statements.values()
        if facts[-1].valid_to and all(each.valid_to or each.inferred for each in facts)
    ]
    if len(ended) == len(statements):
        at, last = max(ended, key=lambda pair: pair[0])
        return Ending(memory, at, last.ended_by_id)
    if ended and memory.status == Status.ACTIVE:
        Memory.objects.filter(id=memory.id).update(consolidated=False)  # so that what rested on them is looked for
        findings = [{"rule": "fact_ended", "facts": [str(fact.id)], "by": str(fact.ended_by_id)} for _, fact in ended]
        open_case(principal, Queue.FEEDBACK, [memory], findings, about=sorted(fact.id for _, fact in ended))
    return Ending(memory, None, None)


def _has_moved(ending: Ending) -> bool:
    if ending.at is None:
        return ending.memory.facts_end_at is not None
    return (ending.at, ending.by) != (ending.memory.facts_end_at, ending.memory.superseded_by_id)
