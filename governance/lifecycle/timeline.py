"""Facts about one subject and single-valued predicate form a timeline, whatever order they arrive in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import Principal
from governance.lifecycle.cases import open_case
from governance.models import ONCE_TRUE, Fact, Memory, Queue, Status, trust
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
        for fact, later in _with_later(_plans_last(_facts_on(slot))):
            successor = _successor(principal, fact, later)
            is_reopened = successor is None and fact.memory.facts_end_at  # as when a repeat has added this fact
            if _close(fact, successor) or is_reopened:
                touched[fact.memory_id] = fact.memory
    endings = [_ending(principal, memory) for memory in touched.values()]
    return [each for each in endings if _has_moved(each)]


def holds_at(facts: Iterable[Mapping[str, Any]], moment: datetime) -> bool:
    """False in the gap of a memory that was true, then not, then true again."""
    spans = [(fact["valid_from"], fact["valid_to"]) for fact in facts]
    return not spans or any(start <= moment and (end is None or moment < end) for start, end in spans)


def _plans_last(facts: Iterable[Fact]) -> list[Fact]:
    """Restating the value that holds for now does not call off a change that has yet to begin."""
    ordered: list[Fact] = []
    for fact in facts:
        place, moment = len(ordered), max(fact.observed_at, fact.valid_from)
        while place and ordered[place - 1].valid_from > moment:
            place -= 1
        is_restatement = place and ordered[place - 1].value == fact.value
        ordered.insert(place if is_restatement else len(ordered), fact)
    return ordered


def _with_later(facts: Sequence[Fact]) -> Iterator[tuple[Fact, Iterator[Fact]]]:
    """Each fact, and those from the next change of value on. They are not copied, since a timeline can be long."""
    end = 0
    for _, run in groupby(facts, key=lambda fact: fact.value):
        restatements = list(run)
        end += len(restatements)
        for fact in restatements:
            yield fact, map(facts.__getitem__, range(end, len(facts)))


def _successor(principal: Principal, fact: Fact, later: Iterable[Fact]) -> Fact | None:
    for rival in later:
        if rival.value == fact.value or rival.memory_id == fact.memory_id:
            continue
        was_over_by_then = rival.memory.expires_at and rival.memory.expires_at <= fact.valid_from
        if was_over_by_then or not (fact.single_valued or rival.single_valued):
            continue
        doubt = _doubt(fact, rival)
        if doubt is None:
            return rival
        if fact.memory.status == rival.memory.status == Status.ACTIVE:
            finding = {"rule": doubt, "facts": [str(fact.id), str(rival.id)]}
            open_case(principal, Queue.CONFLICT, [fact.memory, rival.memory], [finding])
    return None


def _doubt(fact: Fact, rival: Fact) -> str | None:
    """Why a person must decide whether the rival ends the fact."""
    if fact.inferred or rival.inferred:
        return "inferred_fact"
    if trust(rival.stated_by) < max(trust(fact.stated_by), trust(fact.memory.source)):
        return "less_trusted_source"
    return "same_time" if rival.observed_at == fact.observed_at else None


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
    lasts = [facts[-1] for facts in statements.values() if all(each.valid_to or each.inferred for each in facts)]
    ended = [(last.valid_to, last) for last in lasts if last.valid_to]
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
