"""One pass of a natural language inference model over a pair of texts."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import CompiledTokenizer

from governance.inference.runtime import load_tokenizer, model_file
from governance.inference.weightless import open_graph

FOLDER = Path(__file__).parent / "trained"
REPOSITORIES = {
    "quick": "cross-encoder/nli-deberta-v3-xsmall",
    "careful": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
}
MAX_TOKENS = 128  # of a pair, with its three separators
_OPENING, _SEPARATOR = 1, 2


class Reader:
    def __init__(self, name: str) -> None:
        self._session = open_graph(FOLDER / f"{name}.onnx")
        # The word table is most of the model. Left in the mapped file, it costs only the rows that are used.
        self._weights = safe_open(model_file(REPOSITORIES[name], "model.safetensors"), framework="numpy")
        self._table = self._weights.get_slice("deberta.embeddings.word_embeddings.weight")

    def states(self, premise: list[int], hypothesis: list[int]) -> NDArray[np.float32]:
        ids = [_OPENING, *premise, _SEPARATOR, *hypothesis, _SEPARATOR]
        rows = np.concatenate([self._table[each : each + 1] for each in ids], dtype=np.float32)
        return self._session.run(None, {"embeddings": rows[None]})[0][0]


@cache
def reader(name: str) -> Reader:
    return Reader(name)


def token_ids(text: str) -> list[int]:
    return (
        _tokenizer()
        .encode(text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None)
        .ids
    )


def fits(first: list[int], second: list[int]) -> bool:
    return len(first) + len(second) + 3 <= MAX_TOKENS


@cache
def _tokenizer() -> CompiledTokenizer:
    """The two models share a vocabulary."""
    return load_tokenizer(REPOSITORIES["quick"])
