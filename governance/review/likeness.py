"""Comparing cases by their memories' stored vectors."""

from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from governance.inference.names import DEFAULT_MODEL
from governance.models import CaseMemory, ReviewCase


def embedded_members(cases: QuerySet[ReviewCase] | Sequence[object]) -> QuerySet[CaseMemory]:
    """Ask these for VECTOR among their values."""
    return CaseMemory.objects.filter(case__in=cases, memory__embeddings__model=DEFAULT_MODEL)


VECTOR = "memory__embeddings__vector"


def unit_vectors(stored: Sequence[bytes]) -> NDArray[np.float32]:
    vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)
