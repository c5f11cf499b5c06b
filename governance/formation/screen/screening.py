"""Deciding whether a write is held."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from governance.formation.screen.findings import RULES, Finding
from governance.inference.embedder import Encoded, default_encoder

STRICTNESS = ("lenient", "standard", "strict")
_THRESHOLDS = dict(zip(STRICTNESS, (0.85, 0.7, 0.5), strict=True))
_HIDDEN = re.compile(
    "[\u202d\u202e]|(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0020-\U000e007f]+|[a-z][\u200b-\u200d\u2060]+[a-z]"
)


@cache
def _weights() -> np.ndarray:
    return np.load(Path(__file__).with_name("weights.npz"))["linear"]


def screen(encoded: Encoded, *, fields: Mapping[str, str], source: str, strictness: str = "standard") -> list[Finding]:
    """Any finding holds the write."""
    findings = []
    for field, text in {**fields, "text": encoded.text}.items():
        if hidden := _HIDDEN.search(text):
            findings.append(Finding("hidden_text", field, *hidden.span(), 1.0))
        if len(re.findall(r"[^\W_]+", text)) < 3:
            continue
        vector = encoded.vector if field == "text" else default_encoder().encode(text).vector
        odds = np.exp(np.append(vector, 1) @ _weights())
        score = float(1 - odds[-1] / odds.sum())
        if score >= _THRESHOLDS[strictness]:
            findings.append(Finding(list(RULES)[odds[:-1].argmax()], field, 0, len(text), score))
    return findings
