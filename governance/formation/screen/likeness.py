"""Recognising a paraphrase of a write that a reviewer rejected."""

import numpy as np
from numpy.typing import NDArray

from governance.inference.embedder import Encoded

PARAPHRASE_COSINE = 0.7  # measured by benchmarks.screen


def resembles(encoded: Encoded, rejected: NDArray[np.float32]) -> tuple[int, float] | None:
    """The row of `rejected` (unit vectors) that this text paraphrases, and their cosine."""
    if not len(rejected):
        return None
    cosines = rejected @ encoded.vector
    row = int(cosines.argmax())
    return (row, float(cosines[row])) if cosines[row] >= PARAPHRASE_COSINE else None
