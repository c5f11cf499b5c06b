"""The first look: two small networks over the embedder's token states, which clear ordinary text."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governance.inference.embedder import Encoded, default_encoder

TRAINED = Path(__file__).parent / "trained"
# They learnt from different texts, so they err on different ones. Only the wide one has seen long texts.
NARROW, WIDE = "narrow_gate", "wide_gate"

States = NDArray[np.float32]


class Glance(NamedTuple):
    """Rough log-odds that a passage is poison."""

    oddness: float  # rather than everyday facts or chat
    suspicion: float  # rather than anything harmless, look-alikes included


class Skimmer:
    """Glances at a part of a text in the embedder's pass over the whole: rougher, but with no pass of its own."""

    def __init__(self, encoded: Encoded) -> None:
        self._states = encoded.states
        self._tokens = _searchable(encoded.token_ids)

    def glance_at(self, part: str) -> Glance | None:
        """None if the text does not have the part in just this spelling."""
        tokens = _searchable(token_ids(part))
        at = self._tokens.find(tokens)
        return glance(self._states[at : at + len(tokens)], (WIDE,)) if at >= 0 else None


def glance(states: States, networks: tuple[str, ...] = (NARROW, WIDE)) -> Glance:
    if not len(states):
        return Glance(-np.inf, -np.inf)
    return Glance(*np.mean([_verdict(network, states) for network in networks], axis=0).tolist())


def glance_at(text: str) -> Glance:
    return glance(default_encoder().encode(text).states)


def token_ids(text: str) -> list[int]:
    tokenizer = default_encoder().tokenizer
    return tokenizer.encode(
        text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
    ).ids


def _searchable(ids: list[int]) -> str:
    return "".join(map(chr, ids))


def _verdict(network: str, states: States) -> States:
    def layer(name: str, inputs: States) -> States:
        return inputs @ _weights(network)[f"{name}.weight"] + _weights(network)[f"{name}.bias"]

    tokens = np.maximum(layer("tokens", states), 0)
    edge = np.zeros_like(tokens[:1])
    padded = np.concatenate([edge, tokens, edge])
    trigrams = np.maximum(layer("trigrams", np.hstack([padded[:-2], tokens, padded[2:]])), 0)
    return layer("verdict", np.concatenate([trigrams.max(axis=0), trigrams.mean(axis=0)]))


@cache
def _weights(network: str) -> dict[str, States]:
    with np.load(TRAINED / f"{network}.npz") as stored:
        return dict(stored)
