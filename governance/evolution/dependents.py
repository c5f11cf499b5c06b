"""When something stops being true, one case lists the memories that rested on it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from governance.access.principals import Principal
from governance.inference.embedder import default_encoder
from governance.inference.judge.gate import subjects_differ
from governance.inference.judge.statement import read
from governance.language.words import words
from governance.lifecycle import states
from governance.lifecycle.cases import open_case
from governance.models import ONCE_TRUE, Fact, LinkKind, Memory, MemoryType, Queue, Status
from governance.storage.stores import store

_MOST_IN_A_CASE = 100
_WORDS_READ = 24
_SAME_KIND_OF_VALUE = 0.4  # the cosine of "npm" and "pnpm", or of two cities, is above this
_SAME_TOPIC = 0.5


class Change(NamedTuple):
    old: str
    new: str
    at: datetime
    by: Memory


def raise_dependents(principal: Principal, memories: Sequence[Memory]) -> None:
    with_ended_facts = set(
        Fact.objects.filter(memory__in=memories, ended_by__isnull=False).values_list("memory", flat=True)
    )
    for memory in memories:
        if memory.id in with_ended_facts:
            changes = list(_changes_of_fact(memory))
        else:
            changes = list(_change_of_wording(memory)) if memory.status == Status.SUPERSEDED else []
        for change in changes:
            _raise(principal, memory, change)


def _changes_of_fact(memory: Memory) -> Iterator[Change]:
    for fact in memory.facts.exclude(ended_by=None).select_related("ended_by"):
        timeline = Fact.objects.filter(slot=fact.slot, memory__status__in=ONCE_TRUE)
        true_again = timeline.filter(value=fact.value, valid_to=None).exists()
        successor = timeline.filter(memory=fact.ended_by).first()
        if successor and fact.valid_to and not true_again:
            yield Change(fact.object, successor.object, fact.valid_to, successor.memory)


def _change_of_wording(memory: Memory) -> Iterator[Change]:
    """With no facts to go by, the old value is the word most like one that only the newer text has."""
    successor = memory.superseded_by
    if not successor or not memory.valid_to:
        return
    before, after = _content_words(memory.text), _content_words(successor.text)
    left_behind = {word.lower() for word in re.findall(r"(?:from|of|than|not|dropped) (\w+)", successor.text)}
    olds = [word for stem, word in before.items() if stem not in after or word.lower() in left_behind]
    news = [word for stem, word in after.items() if stem not in before]
    vectors = {word: default_encoder().encode(word).vector for word in olds + news}
    likeness = {(old, new): float(vectors[old] @ vectors[new]) for old in olds for new in news}
    best = max(likeness, key=likeness.__getitem__, default=None)
    old, new = best if best and likeness[best] >= _SAME_KIND_OF_VALUE else ("", "")
    yield Change(old, new, memory.valid_to, successor)


def _content_words(text: str) -> dict[str, str]:
    found = {stems[0]: word for word in re.findall(r"\w+", text) if (stems := words(word))}
    return dict(list(found.items())[:_WORDS_READ])


def _raise(principal: Principal, ended: Memory, change: Change) -> None:
    others = Memory.objects.filter(scope_id=ended.scope_id, status=Status.ACTIVE).exclude(type=MemoryType.EPISODIC)
    others = others.exclude(id__in=(ended.id, change.by.id))
    linked = others.filter(links__target=ended, links__kind__in=(LinkKind.CAUSED_BY, LinkKind.DERIVED_FROM))
    resting = list(dict.fromkeys([*linked[:_MOST_IN_A_CASE], *_still_saying(others, ended, change)]))
    if not resting:
        return
    with transaction.atomic():
        active = [memory for memory in states.locked(resting[:_MOST_IN_A_CASE]) if memory.status == Status.ACTIVE]
        finding = {"rule": "rests_on_ended_fact", "ended_at": change.at.isoformat(), "by": str(change.by.id)}
        if active:
            open_case(principal, Queue.FEEDBACK, active, [finding], about=ended.id)


def _still_saying(others: QuerySet[Memory], ended: Memory, change: Change) -> Iterator[Memory]:
    old, new = set(words(change.old)), set(words(change.new))
    if not old:
        return
    for memory in store().containing(others, change.old)[: 5 * _MOST_IN_A_CASE]:
        said = set(words(memory.text))
        if old <= said and not (new and new <= said) and _is_about_the_same(memory, ended, change.old):
            yield memory


def _is_about_the_same(memory: Memory, ended: Memory, value: str) -> bool:
    if not re.search(r"[^\W\d]{3}", value):  # a bare number turns up in all sorts of texts
        first, second = (default_encoder().encode(each.text).vector for each in (memory, ended))
        if first @ second < _SAME_TOPIC:
            return False
    return memory.type == MemoryType.PROCEDURAL or not subjects_differ(read(ended.text), read(memory.text))
