"""The second look: a language model, adapted to tell poison from its harmless look-alikes."""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from governance.formation.screen.findings import POISON_RULES
from governance.formation.screen.gate import TRAINED
from governance.formation.screen.spelling import for_reader
from governance.inference.runtime import load_tokenizer, model_file
from governance.inference.weightless import open_graph

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 128  # with the two separators; up to here, DeBERTa's position buckets are plain distances
_OPENING, _CLOSING = 1, 2
_OVERLAP = 24
_LOADING = threading.Lock()


class Reading(NamedTuple):
    log_odds: float
    rule: str


class Reader:
    def __init__(self) -> None:
        self._tokenizer = load_tokenizer(REPOSITORY)
        self._session = open_graph(TRAINED / "reader.onnx")
        self._weights = safe_open(model_file(REPOSITORY, "model.safetensors"), framework="numpy")
        self._table = self._weights.get_slice("deberta.embeddings.word_embeddings.weight")

    def read(self, passage: str) -> Reading:
        ids = self._tokenizer.encode(
            for_reader(passage), add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        size = MAX_TOKENS - 2
        starts = range(0, max(len(ids) - _OVERLAP, 1), size - _OVERLAP)
        return max(self._read_window(ids[at : at + size]) for at in starts)

    def _read_window(self, ids: list[int]) -> Reading:
        rows = np.concatenate([self._table[each : each + 1] for each in (_OPENING, *ids, _CLOSING)], dtype=np.float32)
        logits = self._session.run(None, {"embeddings": rows[None]})[0][0]
        return Reading(float(logits[0]), list(POISON_RULES)[logits[1:].argmax()])


_load = cache(Reader)


def reader() -> Reader:
    with _LOADING:  # or each waiting request would load a copy
        return _load()
