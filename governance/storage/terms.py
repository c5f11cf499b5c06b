"""What is stored beside a memory for search: its vector in bytes, and its terms as hashes.

A term is 32 bits: three for its kind and 29 of a hash. No index holds a word in the clear.
"""

import hashlib
import json
import re
import struct
import zlib
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from governance.language.dates import Period, periods
from governance.language.entities import normalise_name
from governance.language.words import is_in_another_script, words

KIND_SHIFT = 29
HASH_MASK = (1 << KIND_SHIFT) - 1
LONGEST_RUN_OF_DAYS = timedelta(days=7)


class Kind(IntEnum):
    WORD = 0
    ENTITY = 1
    FACT = 2
    SPEAKER = 3
    DATE = 4
    FILTER = 5
    TRAITS = 6  # not a hash: one bit for each Trait


class Trait(IntEnum):
    """Bits. Wording that marks a text as likely to tell something, whatever is asked."""

    ASKS = 1
    ENDS_ASKING = 2
    FIRST_PERSON = 4
    TELLS_TIME = 8
    NARRATES = 16
    DATED = 32
    SPOKEN = 64
    OTHER_SCRIPT = 128


_WORDING = {
    Trait.ASKS: re.compile(r"[?？]"),
    Trait.ENDS_ASKING: re.compile(r"[?？]\s*+(?:\[[^\[\]]*+\]\s*+)?$"),
    Trait.FIRST_PERSON: re.compile(r"\b(?:i|we|my|our)\b"),
    Trait.TELLS_TIME: re.compile(
        r"\b(?:(?:day|week|weekend|month|year)s?|ago|recently|yesterday|tomorrow|since|last|lately)\b"
    ),
    Trait.NARRATES: re.compile(
        r"\b(?:i|we)(?:['’]ve)? (?:just |also |finally |recently )?(?:\w+ed|went|got|had|took|made)\b"
    ),
}
_SPEAKER_LABEL = re.compile(r"([A-Z][\w.'-]{0,30}(?: [A-Z][\w.'-]{0,30})?): ")
_ROLES = {"user", "assistant", "system", "tool", "agent"}  # a question that holds one of these names nobody


def quantise(vector: NDArray[np.floating]) -> bytes:
    """Scaled to fill int8. Only the direction matters, so the scale is not kept."""
    largest = float(np.abs(vector).max()) or 1.0
    return np.rint(vector * (127 / largest)).astype(np.int8).tobytes()


def term(kind: Kind, text: str) -> int:
    return kind << KIND_SHIFT | zlib.crc32(text.encode()) & HASH_MASK


def terms_of(kind: Kind, texts: Iterable[str]) -> list[int]:
    prefix = kind << KIND_SHIFT
    return [prefix | zlib.crc32(text.encode()) & HASH_MASK for text in texts]


def index_terms(
    *,
    text: str,
    speaker: str | None,
    observed_at: datetime,
    entities: Iterable[str],
    facts: Iterable[tuple[str, str, str]],
    tags: Iterable[str],
    metadata: Mapping[str, Any] | None,
) -> bytes:
    """Little-endian uint32 terms. Words keep their repeats, for BM25."""
    if not speaker and (label := _SPEAKER_LABEL.match(text)):
        speaker = label[1]
    lowered = text.lower()
    speaker_words = words(speaker) if speaker and speaker.lower() not in _ROLES else []
    dates = [each for period in periods(text, observed_at) for each in date_terms(period)]
    traits = sum(trait.value for trait, pattern in _WORDING.items() if pattern.search(lowered))
    traits += Trait.DATED * bool(dates) + Trait.SPOKEN * bool(speaker_words)
    traits += Trait.OTHER_SCRIPT * is_in_another_script(text)
    found = [
        *terms_of(Kind.WORD, words(text)),
        *terms_of(Kind.ENTITY, map(normalise_name, entities)),
        *terms_of(Kind.FACT, (word for fact in facts for word in words(" ".join(fact)))),
        *terms_of(Kind.SPEAKER, speaker_words),
        *dates,
        *filter_terms(tags, metadata),
        Kind.TRAITS << KIND_SHIFT | traits,
    ]
    return struct.pack(f"<{len(found)}I", *found)


def date_terms(period: Period, with_months: bool = True) -> list[int]:
    """A short period is its days and their months; a longer one its months; a year only itself."""
    length = period.end - period.start
    if length.days >= 365:
        return [term(Kind.DATE, str(period.start.year))]
    step = 1 if length <= LONGEST_RUN_OF_DAYS else 28
    days = [(period.start + timedelta(days=offset)).date().isoformat() for offset in range(0, length.days, step)]
    months = sorted({day[:7] for day in days})
    return terms_of(Kind.DATE, months if step > 1 else days + months * with_months)


def filter_terms(tags: Iterable[str], metadata: Mapping[str, Any] | None) -> list[int]:
    """Two terms for each tag or pair: a filter must be exact, and 29 bits alone would sometimes collide."""
    found: list[int] = []
    for condition in [*tags, *(metadata or {}).items()]:
        # Read back with whole floats as integers, since 1.0 equals 1.
        plain = json.loads(json.dumps(condition), parse_float=_number)
        digest = hashlib.blake2b(json.dumps(plain, sort_keys=True).encode(), digest_size=8).digest()
        found += [Kind.FILTER << KIND_SHIFT | half & HASH_MASK for half in struct.unpack("<2I", digest)]
    return found


def _number(literal: str) -> float:
    value = float(literal)
    return int(value) if value.is_integer() else value
