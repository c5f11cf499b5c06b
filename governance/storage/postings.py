"""For each term, the rows that hold it and how often."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

COUNT_BITS = 4  # BM25 has all but stopped growing at 15 repeats
MAX_COUNT = (1 << COUNT_BITS) - 1
BYTES_FOR_A_TERM = 170  # its key, its bytearray and its place in the dictionary


class Matches(NamedTuple):
    """Three columns, with a line for each row that holds one of the terms asked for."""

    term: NDArray[np.intp]  # the place in the list asked for, ascending
    row: NDArray[np.intp]
    repeats: NDArray[np.integer]


class Postings:
    """Lists only ever grow at their end, so a write never causes a rebuild."""

    def __init__(self) -> None:
        self._lists: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._size = 0

    @property
    def nbytes(self) -> int:
        return self._size + BYTES_FOR_A_TERM * len(self._lists)

    def __contains__(self, term: int) -> bool:
        return term in self._lists

    def add(self, terms: NDArray[np.uint32], rows: NDArray[np.intp]) -> None:
        pairs, counts = np.unique(terms.astype(np.int64) << 31 | rows, return_counts=True)
        packed = (pairs.astype(np.uint32) << COUNT_BITS | np.minimum(counts, MAX_COUNT).astype(np.uint32)).tobytes()
        sorted_terms = pairs >> 31
        starts = np.flatnonzero(np.diff(sorted_terms, prepend=-1))
        offsets = [*(starts * 4).tolist(), len(packed)]
        for term, start, end in zip(sorted_terms[starts].tolist(), offsets, offsets[1:], strict=False):
            self._lists[term] += packed[start:end]
        self._size += len(packed)

    def find(self, terms: Sequence[int]) -> Matches:
        lists = [self._lists.get(term, b"") for term in terms]
        packed = np.frombuffer(b"".join(lists), np.uint32)
        places = np.arange(len(lists)).repeat([len(each) // 4 for each in lists])
        return Matches(places, (packed >> COUNT_BITS).astype(np.intp), packed & MAX_COUNT)

    def rows(self, terms: Sequence[int]) -> NDArray[np.intp]:
        packed = np.frombuffer(b"".join(self._lists.get(term, b"") for term in terms), np.uint32)
        return (packed >> COUNT_BITS).astype(np.intp)
