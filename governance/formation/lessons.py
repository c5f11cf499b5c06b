"""What a tenant's reviewers have taught the screen, kept in each process and brought up to date as they decide."""

import threading
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import FilteredRelation, Q
from numpy.typing import NDArray

from governance.inference.names import DEFAULT_MODEL
from governance.models import Memory, Tenant, Verdict


class Lessons(NamedTuple):
    harmful_ids: list[UUID]
    harmful_vectors: NDArray[np.int8]
    approved_hashes: set[str]


class _Learnt:
    """It only grows, so what it has handed to other threads stays true."""

    def __init__(self) -> None:
        self.ids: set[UUID] = set()
        self._harmful_hashes: set[str] = set()
        self._room = np.zeros((0, 0), np.int8)
        self.lessons = Lessons([], self._room, set())

    def add(self, rows: list[Any]) -> None:
        harmful_ids, _, approved = self.lessons
        for memory_id, verdict, content_hash, vector in rows:
            self.ids.add(memory_id)
            if verdict == Verdict.APPROVED and content_hash not in self._harmful_hashes:
                approved.add(content_hash)
            elif verdict == Verdict.HARMFUL:
                self._harmful_hashes.add(content_hash)
                approved.discard(content_hash)
                if vector:
                    self._place(len(harmful_ids), np.frombuffer(vector, np.int8))
                    harmful_ids.append(memory_id)
        self.lessons = Lessons(harmful_ids, self._room[: len(harmful_ids)], approved)

    def _place(self, row: int, vector: NDArray[np.int8]) -> None:
        if row == len(self._room):
            self._room = np.resize(self._room, (row + row // 2 + 8, len(vector)))
        self._room[row] = vector


class _Follower:
    def __init__(self, tenant_id: UUID) -> None:
        self._tenant_id, self._lock = tenant_id, threading.Lock()
        self._edition, self._learnt = 0, _Learnt()

    def at(self, edition: int) -> Lessons:
        with self._lock:
            if edition > self._edition:
                changed = self._changed(self._edition, edition)
                # A verdict that was taken back shows as a known id, or as a change that no row accounts for.
                if len(changed) == edition - self._edition and self._learnt.ids.isdisjoint(row[0] for row in changed):
                    self._learnt.add(changed)
                else:
                    everything = self._changed(0, edition)
                    self._learnt = _Learnt()
                    self._learnt.add(everything)
                self._edition = edition
            return self._learnt.lessons

    def _changed(self, after: int, through: int) -> list[Any]:
        screened = FilteredRelation("embeddings", condition=Q(embeddings__model=DEFAULT_MODEL))
        memories = Memory.objects.filter(tenant_id=self._tenant_id, lesson__gt=after, lesson__lte=through)
        return list(
            memories.annotate(screened=screened).values_list("id", "verdict", "content_hash", "screened__vector")
        )


_follower_of = lru_cache(maxsize=256)(_Follower)


def lessons_of(tenant: Tenant) -> Lessons:
    return _follower_of(tenant.id).at(tenant.lessons)
