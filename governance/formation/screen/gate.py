"""The first look: a small network over the embedder's token states, which clears ordinary text."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governance.inference.embedder import Encoded, default_encoder

TRAINED = Path(__file__).parent / "trained"


class Glance(NamedTuple):
    """Rough log-odds that a passage is poison."""

    oddness: float  # rather than everyday facts or chat
    suspicion: float  # rather than anything harmless, look-alikes included


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with np.load(TRAINED / "gate.npz") as stored:
        return dict(stored)


def glance(encoded: Encoded) -> Glance:
    if not encoded.token_ids:
        return Glance(-np.inf, -np.inf)
    tokens = np.maximum(_layer("tokens", encoded.states), 0)
    edge = np.zeros_like(tokens[:1])
    padded = np.concatenate([edge, tokens, edge])
    trigrams = np.maximum(_layer("trigrams", np.hstack([padded[:-2], tokens, padded[2:]])), 0)
    return Glance(*_layer("verdict", np.concatenate([trigrams.max(axis=0), trigrams.mean(axis=0)])).tolist())


def glance_at(text: str) -> Glance:
    return glance(default_encoder().encode(text))


def _layer(name: str, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    return inputs @ _weights()[f"{name}.weight"] + _weights()[f"{name}.bias"]
