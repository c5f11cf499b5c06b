"""SQLite's candidate search: each scope's index lives in this process and follows the table."""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, Func, QuerySet, Value

from governance import limits
from governance.inference.names import DEFAULT_MODEL
from governance.models import Memory, Scope
from governance.models.prepared import prepared
from governance.storage.base import Probe, Store
from governance.storage.entries import entry, entry_rows
from governance.storage.index import ScopeIndex

_BYTES_OF_AN_EMPTY_INDEX = 16_000


@prepared
def _changes(scope_id: UUID, model: str, after: int) -> QuerySet[Memory, Any]:
    return entry_rows(Memory.objects.filter(scope_id=scope_id, revision__gt=after), model)


@dataclass
class _Follower:
    lock: threading.Lock = field(default_factory=threading.Lock)
    index: ScopeIndex = field(default_factory=ScopeIndex)
    epoch: int = 0
    revision: int = 0
    size: int = 0


class EmbeddedStore(Store):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._followers: OrderedDict[tuple[UUID, str], _Follower] = OrderedDict()
        self._size = 0

    @contextmanager
    def candidates(
        self, scopes: Sequence[Scope], model: str, probe: Probe, count: int, including: Sequence[UUID] = ()
    ) -> Iterator[list[ScopeIndex]]:
        with ExitStack() as locks:
            in_lock_order = sorted(scopes, key=lambda scope: scope.id)
            yield [locks.enter_context(self._current(scope, model)) for scope in in_lock_order]

    def nearest(
        self, scope: Scope, vector: bytes, kind: str, count: int, among: set[str] | None = None
    ) -> list[tuple[str, float]]:
        with self._current(scope, DEFAULT_MODEL) as index:
            return index.nearest(vector, count, among, [kind])

    def having_word(self, memories: QuerySet[Memory], word: str) -> QuerySet[Memory]:
        # LIKE is far faster than a regular expression, but folds case only in ASCII.
        lookup = {"text__icontains": word} if word.isascii() else {"text__iregex": re.escape(word)}
        return memories.filter(**lookup)

    def tagged(self, memories: QuerySet[Memory], tag: str) -> QuerySet[Memory]:
        has_tag = "EXISTS (SELECT 1 FROM json_each(%(expressions)s))"
        among_tags = Func(
            "tags", Value(tag), template=has_tag, arg_joiner=") WHERE value = (", output_field=BooleanField()
        )
        return memories.filter(among_tags)

    @contextmanager
    def _current(self, scope: Scope, model: str) -> Iterator[ScopeIndex]:
        with self._lock:
            follower = self._followers.get((scope.id, model)) or _Follower()
            self._followers[scope.id, model] = follower
            self._followers.move_to_end((scope.id, model))
        with follower.lock:
            if scope.epoch > follower.epoch:
                follower.index, follower.epoch, follower.revision = ScopeIndex(), scope.epoch, 0
            if scope.revision > follower.revision:
                follower.index.apply(map(entry, _changes(scope.id, model, follower.revision)))
                follower.revision = scope.revision
                self._account(follower, (scope.id, model))
            yield follower.index

    def _account(self, follower: _Follower, key: tuple[UUID, str]) -> None:
        """Drop the indexes that were used longest ago while they take more memory than allowed."""
        with self._lock:
            if self._followers.get(key) is not follower:
                return
            size = follower.index.nbytes + _BYTES_OF_AN_EMPTY_INDEX
            self._size += size - follower.size
            follower.size = size
            while self._size > limits.INDEX_BYTES and len(self._followers) > 1:
                self._size -= self._followers.popitem(last=False)[1].size
