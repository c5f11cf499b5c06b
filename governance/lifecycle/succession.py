"""Which fact on a timeline ends which, and where a person must decide. No database."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import accumulate, groupby
from typing import NamedTuple

from governance.models import Fact, trust

_NEVER = datetime.max.replace(tzinfo=UTC)


class Fate(NamedTuple):
    fact: Fact
    successor: Fact | None
    doubts: list[tuple[Fact, str]]  # each rival that would end it sooner, and why it may not


def succession(observed: Iterable[Fact]) -> Iterator[Fate]:
    """Of facts in the order in which they were observed."""
    timeline, end = _Timeline(_plans_last(observed)), 0
    for _, run in groupby(timeline.facts, key=lambda fact: fact.value):
        restatements = list(run)
        end += len(restatements)
        for fact in restatements:
            yield timeline.fate_of(fact, end)


class _Timeline:
    def __init__(self, facts: list[Fact]) -> None:
        self.facts = facts
        # From each place on. They end a search early, since a timeline can be long.
        self._first_start = list(accumulate((fact.valid_from for fact in reversed(facts)), min))[::-1]
        self._last_end = list(accumulate(map(_own_end, reversed(facts)), max))[::-1]

    def fate_of(self, fact: Fact, first_rival: int) -> Fate:
        """The next rival ends it. While that one has yet to begin, a later rival may begin before it."""
        successor, doubts, known_to_hold = None, [], _moment(fact)
        for place in range(first_rival, len(self.facts)):
            rival, ends_at = self.facts[place], successor.valid_from if successor else _NEVER
            if self._last_end[place] <= known_to_hold:
                break
            if successor and ends_at <= max(rival.observed_at, self._first_start[place], fact.valid_from):
                break
            if rival.valid_from < ends_at and _own_end(rival) > known_to_hold and _excludes(rival, fact):
                if rule := _doubt(fact, rival):
                    doubts.append((rival, rule))
                else:
                    successor = rival
        return Fate(fact, successor, doubts)


def _moment(fact: Fact) -> datetime:
    """The latest time at which it is said to hold."""
    return max(fact.observed_at, fact.valid_from)


def _own_end(fact: Fact) -> datetime:
    return fact.memory.expires_at or _NEVER


def _plans_last(facts: Iterable[Fact]) -> list[Fact]:
    """Restating the value that holds for now does not call off a change that has yet to begin."""
    ordered: list[Fact] = []
    last_start = datetime.min.replace(tzinfo=UTC)
    for fact in facts:
        place, moment = len(ordered), _moment(fact)
        while last_start > moment and place and _is_passed_over(ordered[place - 1], fact, moment):
            place -= 1
        is_restatement = place and ordered[place - 1].value == fact.value
        ordered.insert(place if is_restatement else len(ordered), fact)
        last_start = max(last_start, fact.valid_from)
    return ordered


def _is_passed_over(earlier: Fact, fact: Fact, moment: datetime) -> bool:
    return earlier.valid_from > moment or (earlier.value != fact.value and _own_end(earlier) <= moment)


def _excludes(rival: Fact, fact: Fact) -> bool:
    differs = rival.value != fact.value and rival.memory_id != fact.memory_id
    return differs and (fact.single_valued or rival.single_valued)


def _doubt(fact: Fact, rival: Fact) -> str | None:
    """Why a person must decide whether the rival ends the fact."""
    if fact.inferred or rival.inferred:
        return "inferred_fact"
    if trust(rival.stated_by) < max(trust(fact.stated_by), trust(fact.memory.source)):
        return "less_trusted_source"
    return "same_time" if rival.observed_at == fact.observed_at else None
