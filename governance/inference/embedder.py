"""Text to vectors, with a local sentence model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from governance.inference.names import DEFAULT_MODEL
from governance.inference.parallel import in_parallel
from governance.inference.runtime import load_tokenizer, model_file, reading, session_options

WINDOW_TOKENS = 254

Vector = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Encoded:
    """One pass over a whole text. The screen reads the token states, so it needs no pass of its own."""

    text: str
    token_ids: list[int]
    states: NDArray[np.float32]  # one row for each of token_ids
    vector: Vector  # unit length


class Encoder:
    def __init__(self, repository: str, file: str = "onnx/model_quantized.onnx") -> None:
        self.tokenizer = load_tokenizer(repository)
        with reading(path := model_file(repository, file)):
            self._session = onnxruntime.InferenceSession(path, session_options())
        self._input_names = [each.name for each in self._session.get_inputs()]
        self._opening, self._closing = self.tokenizer.encode("", padding=None).ids

    def encode(self, text: str) -> Encoded:
        """Texts never share a pass: int8 scales are set for each pass, so neighbours would change the result."""
        ids = self.tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        pieces = [ids[at : at + WINDOW_TOKENS] for at in range(0, len(ids) or 1, WINDOW_TOKENS)]
        windows = list(in_parallel(self._states, pieces))
        total = np.sum([window.sum(axis=0) for window in windows], axis=0)
        states = np.concatenate([window[1:-1] for window in windows])
        return Encoded(text, ids, states, total / np.linalg.norm(total))

    def encode_all(self, texts: Sequence[str]) -> Iterator[Encoded]:
        return in_parallel(self.encode, texts)

    def _states(self, ids: list[int]) -> NDArray[np.float32]:
        row = np.array([[self._opening, *ids, self._closing]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0]


@cache
def default_encoder() -> Encoder:
    return Encoder(DEFAULT_MODEL)
