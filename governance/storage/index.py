"""One scope's memories as columns in memory. It only proposes candidates: the database decides."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from governance.storage.postings import Postings
from governance.storage.terms import HASH_MASK, KIND_SHIFT, Kind

HIDDEN = 0  # never recalled
PAST = 1  # seen only by as_of, while valid
CURRENT = 2

NOWHERE = 0  # row 0 and place 0 are never used, so a missing neighbour needs no special case
BYTES_FOR_A_KEY = 160  # an id or a place, with its entry in a dictionary
LOAD_STEP = 20_000  # bounds the working memory of a big load

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]


class Entry(NamedTuple):
    id: str
    vector: bytes
    terms: bytes
    type: str
    standing: int
    episode: str | None
    position: int  # counts an episode's turns from 0
    observed_at: float
    valid_from: float
    valid_to: float
    importance: float = 0.5
    feedback: float = 0.0
    last_used_at: float = 0.0


class Statistics(NamedTuple):
    """Of a whole scope, for an index that holds only a pool of its memories."""

    size: int
    mean_length: float  # in words
    frequencies: Mapping[int, int]  # how many memories hold each term; the pool's own count serves for the rest


_COPIED = ("standing", "position", "observed_at", "valid_from", "valid_to", "importance", "feedback", "last_used_at")


class ScopeIndex:
    """Not thread-safe: the caller holds a lock around every use. Columns may be longer than `ids`."""

    def __init__(self, statistics: Statistics | None = None) -> None:
        self.statistics = statistics
        self.ids = [""]
        self.rows: dict[str, int] = {}
        self.postings = Postings()
        self._types: dict[str, int] = {}
        self._episodes: dict[str | None, int] = {None: NOWHERE}
        self._places: dict[int, int] = {}

        self.vectors = np.zeros((1, 0), np.int8)
        self.inverse_norm = np.zeros(1, np.float32)
        self.length = np.zeros(1, np.float32)
        self.traits = np.zeros(1, np.int32)
        self.names = np.zeros(1, np.float32)
        self.type = np.zeros(1, np.int16)
        self.standing = np.zeros(1, np.int8)
        self.episode = np.zeros(1, np.intp)
        self.position = np.zeros(1, np.int64)
        self._terms_hash = np.zeros(1, np.int64)
        self.place = np.zeros(1, np.intp)
        self.observed_at = np.zeros(1)
        self.valid_from = np.zeros(1)
        self.valid_to = np.zeros(1)
        self.last_used_at = np.zeros(1)
        self.importance = np.zeros(1, np.float32)
        self.feedback = np.zeros(1, np.float32)
        self._row_columns = [name for name, value in vars(self).items() if isinstance(value, np.ndarray)]

        # A place is a position in an episode. An edit shares its place with the memory that it replaced.
        self._before = np.zeros(1, np.intp)
        self._after = np.zeros(1, np.intp)
        self._occupant = np.zeros(1, np.intp)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        columns = sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))
        keys = len(self.rows) + len(self._places) + len(self._episodes)
        return columns + self.postings.nbytes + BYTES_FOR_A_KEY * keys

    def apply(self, entries: Iterable[Entry]) -> None:
        """Add or update by id. The vector of a known entry never changes."""
        latest = list({entry.id: entry for entry in entries}.values())
        for start in range(0, len(latest), LOAD_STEP):
            step = latest[start : start + LOAD_STEP]
            self._retire_changed(step)
            first_new_row = len(self.ids)
            if new := [entry for entry in step if entry.id not in self.rows]:
                self._append(new)
            self._update(step, first_new_row)

    def nearest(
        self, vector: bytes, count: int, ids: set[str] | None = None, types: Sequence[str] = ()
    ) -> list[tuple[str, float]]:
        """The closest CURRENT entries with their cosines, closest first."""
        if ids is None:
            rows = np.flatnonzero(self.standing == CURRENT)
        else:
            rows = np.array(sorted(self.rows[each] for each in ids if each in self.rows), np.intp)
            rows = rows[self.standing[rows] == CURRENT]
        if types:
            rows = rows[self._is_among(self.type[rows], types)]
        if not len(rows):
            return []
        cosines = self.cosines(vector)[rows] if ids is None else self.cosines(vector, rows)
        best = largest(cosines, count)
        return [(self.ids[rows[at]], float(cosines[at])) for at in best[np.argsort(-cosines[best], kind="stable")]]

    def cosines(self, vector: bytes, rows: Rows | None = None) -> Scores:
        chosen = slice(len(self.ids)) if rows is None else rows
        query = np.frombuffer(vector, np.int8)
        self._check_width(len(query))
        cosines = np.asarray(numkong.cdist(query[None], self.vectors[chosen], metric="dot", out_dtype="float32"))[0]
        return cosines * self.inverse_norm[chosen] * np.float32(1 / max(float(np.linalg.norm(query)), 1))

    def eligible(self, at: float, least_standing: int, types: Sequence[str], required_terms: Sequence[int]) -> Mask:
        end = len(self.ids)
        mask = (self.standing[:end] >= least_standing) & (self.valid_from[:end] <= at) & (self.valid_to[:end] > at)
        if types:
            mask &= self._is_among(self.type[:end], types)
        if required_terms:
            mask &= np.bincount(self.postings.find(required_terms).row, minlength=end) == len(required_terms)
        return mask

    def around(self, rows: Rows, reach: int) -> Rows:
        """A line of rows for each offset from -reach to reach in their episodes, NOWHERE where there is none."""
        places = [self.place[rows]]
        for _ in range(reach):
            places = [self._before[places[0]], *places, self._after[places[-1]]]
        window = self._occupant[np.array(places)]
        window[reach] = rows
        return window

    def _is_among(self, codes: NDArray[np.int16], types: Sequence[str]) -> Mask:
        return np.array([name in types for name in self._types], bool)[codes]

    def _retire_changed(self, entries: list[Entry]) -> None:
        """Postings cannot be edited, so an entry with other terms leaves its row hidden and takes a new one."""
        changed = [
            entry._replace(standing=HIDDEN)
            for entry in entries
            if entry.id in self.rows and self._terms_hash[self.rows[entry.id]] != hash(entry.terms)
        ]
        if changed:
            self._update(changed, len(self.ids))
            for entry in changed:
                del self.rows[entry.id]

    def _check_width(self, width: int) -> None:
        if len(self.ids) > 1 and width != self.vectors.shape[1]:
            raise ValueError(f"This index holds vectors of {self.vectors.shape[1]} dimensions, not {width}.")

    def _append(self, entries: list[Entry]) -> None:
        vectors = np.array([np.frombuffer(entry.vector, np.int8) for entry in entries])
        terms = np.frombuffer(b"".join(entry.terms for entry in entries), "<u4")
        self._check_width(vectors.shape[1])
        if len(self.ids) == 1:
            self.vectors = np.zeros((len(self.standing), vectors.shape[1]), np.int8)
        start, end = len(self.ids), len(self.ids) + len(entries)
        self._reserve(self._row_columns, end)
        self.vectors[start:end] = vectors
        self.inverse_norm[start:end] = np.maximum(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32), 1) ** -0.5

        owners = np.arange(len(entries)).repeat([len(entry.terms) // 4 for entry in entries])
        kinds = terms >> KIND_SHIFT
        self.length[start:end] = np.bincount(owners[kinds == Kind.WORD.value], minlength=len(entries))
        self.names[start:end] = np.bincount(owners[kinds == Kind.ENTITY.value], minlength=len(entries))
        is_traits = kinds == Kind.TRAITS.value
        self.traits[start + owners[is_traits]] = terms[is_traits] & HASH_MASK
        self.postings.add(terms[~is_traits], start + owners[~is_traits])

        self._terms_hash[start:end] = [hash(entry.terms) for entry in entries]
        self.ids += [entry.id for entry in entries]
        self.rows.update(zip(self.ids[start:], range(start, end), strict=True))

    def _update(self, entries: list[Entry], first_new_row: int) -> None:
        fields: dict[str, Any] = dict(zip(Entry._fields, zip(*entries, strict=True), strict=True))
        rows = np.array([self.rows[each] for each in fields["id"]])
        old_places, old_standing = self.place[rows], self.standing[rows]
        for name in _COPIED:
            getattr(self, name)[rows] = fields[name]
        self.type[rows] = [self._types.setdefault(name, len(self._types)) for name in fields["type"]]
        episodes = [self._episodes.setdefault(name, len(self._episodes)) for name in fields["episode"]]
        self.episode[rows] = episodes
        self._reserve(["_before", "_after", "_occupant"], len(self._places) + len(entries) + 1)
        self.place[rows] = list(map(self._place_of, episodes, fields["position"]))

        moved = (self.place[rows] != old_places) | (self.standing[rows] != old_standing)
        if (rows[moved] < first_new_row).any():
            touched = np.concatenate([old_places[moved], self.place[rows[moved]]])
            self._occupant[touched] = NOWHERE
            self._seat(np.flatnonzero(np.isin(self.place, touched)))
        else:
            self._seat(rows[moved])

    def _place_of(self, episode: int, position: int) -> int:
        if episode == NOWHERE:
            return NOWHERE
        key = (episode << 64) + position
        if key not in self._places:
            place = self._places[key] = len(self._places) + 1
            if before := self._places.get(key - 1):
                self._before[place], self._after[before] = before, place
            if after := self._places.get(key + 1):
                self._after[place], self._before[after] = after, place
        return self._places[key]

    def _seat(self, rows: Rows) -> None:
        """The newest row that is not hidden speaks for its place."""
        rows = rows[(self.standing[rows] != HIDDEN) & (self.place[rows] != NOWHERE)]
        np.maximum.at(self._occupant, self.place[rows], rows)

    def _reserve(self, columns: list[str], size: int) -> None:
        if size <= len(getattr(self, columns[0])):
            return
        for name in columns:
            old = getattr(self, name)
            grown = np.zeros((size + size // 4 + 8, *old.shape[1:]), old.dtype)
            grown[: len(old)] = old
            setattr(self, name, grown)


def largest(scores: Scores, count: int) -> Rows:
    """The places of the largest scores, in no order."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:] if count else np.arange(0)
