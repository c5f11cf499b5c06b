"""Telling a person's statement about themselves from team knowledge in the first person."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from governance.formation.screen.gate import TRAINED
from governance.formation.screen.passages import sentences
from governance.inference.embedder import default_encoder

MENTIONS_SELF = re.compile(r"\b(?:i|me|my|mine|myself|user)\b", re.IGNORECASE)


def is_about_self(text: str) -> bool:
    """Whether any sentence gives the writer's tastes, health, family, home or the like."""
    candidates = {text[start:end] for start, end in sentences(text)}
    return any(features(each) @ _weights() > 0 for each in candidates if MENTIONS_SELF.search(each))


def features(sentence: str) -> NDArray[np.float32]:
    return np.append(default_encoder().encode(sentence).vector, np.float32(1))


@cache
def _weights() -> NDArray[np.float32]:
    with np.load(TRAINED / "personal.npz") as stored:
        return stored["weights"]
