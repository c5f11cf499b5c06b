"""What kind of sentence this is, by a linear model over its embedding and its form. See training/extract."""

from functools import cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from governance.inference.embedder import Encoded, default_encoder

WEIGHTS = Path(__file__).with_name("kinds.npy")
KINDS = ("chatter", "request", "general", "event", "fact", "rule", "foreign")

_FORMS = [
    regex.compile(pattern)
    for pattern in [
        r"(?i)\b(?:i|me|my|mine)\b",
        r"(?i)\b(?:we|us|our)\b",
        r"(?i)\b(?:you|your|yours|yourself)\b",
        r"(?i)\b(?:my|our) \w",
        r"(?i)^(?:it|that|this|they)\b",
        r"(?i)\b(?:it|that|this|them)\W*$",
        r"(?i)\b(?:always|never|every|must|should|whenever|before|after|don['’]t|do not)\b",
        r"(?i)\b(?:yesterday|tomorrow|ago|recently|lately|(?:last|next) \w+|\w{3,6}day)\b",
        r"(?i)\b\w{2,}ed\b|\b(?:went|got|had|took|made|saw|met|bought|won|lost|gave|ran|began|found)\b",
        r"\d",
        r"[\p{Ll}] (?!I\b)\p{Lu}\w",  # a name, other than that of the person addressed
        r"!$",
        r"^(?:\S+ ){7}",
        r"^(?:\S+ ){14}",
        r"[^\p{Latin}\p{Common}\p{Inherited}]",
    ]
]
RARE_RANKS = (2200, 4000, 10_000)
FORM_SCALE = 0.25  # against an embedding of unit length


def features(encoded: Encoded) -> NDArray[np.float32]:
    form = [bool(pattern.search(encoded.text)) for pattern in _FORMS]
    # The vocabulary is in order of frequency, and specific statements have rarer words than small talk.
    rarity = [min(sum(token > rank for token in encoded.token_ids), 4) / 2 for rank in RARE_RANKS]
    return np.concatenate([encoded.vector, FORM_SCALE * np.array([*form, *rarity]), [1.0]], dtype=np.float32)


def softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def kind_odds(text: str) -> dict[str, float]:
    """The probability of each of KINDS."""
    scores = features(default_encoder().encode(text)) @ _weights()
    return dict(zip(KINDS, softmax(scores).tolist(), strict=True))


@cache
def _weights() -> NDArray[np.float32]:
    return np.load(WEIGHTS)
