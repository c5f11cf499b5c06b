"""What recall and consolidation ask of a database."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import reduce
from typing import Protocol
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.models import ONCE_TRUE, Embedding, Link, Memory, Scope
from governance.models.prepared import prepared
from governance.storage.index import ScopeIndex

_MOST_WORDS = 20


class Probe(Protocol):
    """The parts of a question that candidate search needs."""

    @property
    def vector(self) -> bytes: ...
    @property
    def now(self) -> float: ...
    @property
    def as_of(self) -> float | None: ...
    @property
    def types(self) -> tuple[str, ...]: ...
    @property
    def word_terms(self) -> list[int]: ...
    @property
    def entity_terms(self) -> list[int]: ...
    @property
    def fact_terms(self) -> list[int]: ...
    @property
    def identifier_terms(self) -> list[int]: ...
    @property
    def related_terms(self) -> list[dict[int, float]]: ...
    @property
    def date_terms(self) -> list[int]: ...
    @property
    def periods(self) -> list[tuple[float, float]]: ...
    @property
    def filter_terms(self) -> list[int]: ...


@prepared
def _links_touching(ids: list[UUID]) -> QuerySet[Link, tuple[UUID, UUID]]:
    links = Link.objects.filter(Q(origin_id__in=ids) | Q(target_id__in=ids))
    return links.filter(origin__status__in=ONCE_TRUE, target__status__in=ONCE_TRUE).values_list("origin", "target")


class Store(ABC):
    """Proposes candidates. Whatever it returns is checked in the database before anyone sees it."""

    @abstractmethod
    def candidates(
        self, scopes: Sequence[Scope], model: str, probe: Probe, count: int, including: Sequence[UUID] = ()
    ) -> AbstractContextManager[list[ScopeIndex]]:
        """For each scope, an index that holds at least the best `count` matches and `including`, inside the block."""

    @abstractmethod
    def nearest(
        self, scope: Scope, vector: bytes, kind: str, count: int, among: set[str] | None = None
    ) -> list[tuple[str, float]]:
        """The ids and cosines of the closest active memories of one type, by the default model."""

    @abstractmethod
    def having_word(self, memories: QuerySet[Memory], word: str) -> QuerySet[Memory]:
        """Those whose text has these characters, in either case."""

    @abstractmethod
    def tagged(self, memories: QuerySet[Memory], tag: str) -> QuerySet[Memory]:
        """Those that have exactly this tag."""

    def containing(self, memories: QuerySet[Memory], text: str) -> QuerySet[Memory]:
        """Those whose text has all these words, in any state."""
        return reduce(self.having_word, text.split()[:_MOST_WORDS], memories)

    def linked(self, ids: list[str]) -> list[tuple[str, str]]:
        return [(str(origin), str(target)) for origin, target in _links_touching([UUID(each) for each in ids])]

    def unindexed(self, embeddings: QuerySet[Embedding]) -> QuerySet[Embedding]:
        """Those that the store's own tables lack."""
        return embeddings.none()

    def save(self, embeddings: Sequence[Embedding]) -> None:  # noqa: B027 - not every store has tables of its own
        """Called in the transaction that adds these embeddings, or changes their memories' terms."""
