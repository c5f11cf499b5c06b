"""What a judge answers."""

from dataclasses import dataclass
from typing import Literal

Relation = Literal["conflict", "duplicate", "compatible"]
RELATIONS: tuple[Relation, ...] = ("conflict", "duplicate", "compatible")


@dataclass(frozen=True, slots=True)
class Verdict:
    relation: Relation
    confidence: float  # in the relation, from 0 to 1
    lossless: bool = False  # either text can stand for both, with no reviewer


LOSSLESS = Verdict("duplicate", 1.0, lossless=True)
