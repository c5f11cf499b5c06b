"""Recognising a paraphrase of a write that a reviewer rejected."""

import numkong
import numpy as np
from numpy.typing import NDArray

from governance.inference.embedder import Encoded
from governance.storage.terms import quantise

PARAPHRASE_COSINE = 0.7  # measured by benchmarks.screen


def resembles(encoded: Encoded, rejected: NDArray[np.int8]) -> tuple[int, float] | None:
    """The row of `rejected` (vectors as stored) that this text paraphrases, and their cosine."""
    if not len(rejected):
        return None
    vector = np.frombuffer(quantise(encoded.vector), np.int8)
    cosines = 1 - np.asarray(numkong.cdist(vector[None], rejected, metric="angular"))[0]
    row = int(cosines.argmax())
    return (row, float(cosines[row])) if cosines[row] >= PARAPHRASE_COSINE else None
