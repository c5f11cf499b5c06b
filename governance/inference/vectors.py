"""Vectors from whichever embedding model a tenant uses."""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from governance.errors import Invalid, Unavailable
from governance.inference.calibration import SENTENCES, shared_part, unit
from governance.inference.embedder import Encoder, Vector, default_encoder
from governance.inference.endpoint import Endpoint
from governance.inference.names import DEFAULT_MODEL, IN_DATABASE

MODELS_VARIABLE = "MEMORY_ADMIN_EMBEDDING_MODELS"
AT_ENDPOINT = "endpoint:"
_WINDOW_CHARS = 1_500  # servers refuse a text that is longer than their model reads
_TEXTS_IN_A_CALL = 32

# Set at start-up if the database can embed. It takes the model's name there, and the texts.
embed_in_database: Callable[[str, list[str]], list[Vector]] | None = None


def _listed(variable: str) -> list[str]:
    return [name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()]


def allowed_models() -> list[str]:
    """The operator's list. A tenant's admin must not make the server fetch or call anything else."""
    return list(dict.fromkeys([DEFAULT_MODEL, *_listed(MODELS_VARIABLE)]))


def is_multilingual(model: str) -> bool:
    return model != DEFAULT_MODEL and model in _listed("MEMORY_ADMIN_MULTILINGUAL_MODELS")


def embed(model: str, texts: list[str]) -> list[Vector]:
    """Unit vectors, whose cosines are on the default model's scale."""
    if model == DEFAULT_MODEL:
        return [encoded.vector for encoded in default_encoder().encode_all(texts)]
    shared, vectors = _shared_part(model), uncalibrated(model, texts)
    if any(vector.shape != shared.shape for vector in vectors):
        raise Unavailable(f"The model {model} has changed the size of its vectors. List a new model under a new name.")
    return [unit(vector - shared) for vector in vectors]


@cache
def _shared_part(model: str) -> Vector:
    return shared_part(np.array(uncalibrated(model, SENTENCES)))


def uncalibrated(model: str, texts: list[str]) -> list[Vector]:
    if model.startswith(AT_ENDPOINT):
        return _at_endpoint(model.removeprefix(AT_ENDPOINT), texts)
    if model.startswith(IN_DATABASE):
        if not embed_in_database:
            raise Invalid(f"The model {model} needs an Oracle database.")
        return [unit(vector) for vector in embed_in_database(model.removeprefix(IN_DATABASE), texts)]
    return [encoded.vector for encoded in _encoder(model).encode_all(texts)]


@cache
def _encoder(model: str) -> Encoder:
    """NAME, or NAME#FILE where the ONNX file is not in the usual place."""
    return Encoder(*model.split("#", 1))


@cache
def _endpoint(url: str, key: str) -> Endpoint:
    if not url:
        raise Unavailable("This embedding model needs MEMORY_ADMIN_EMBEDDING_URL, which is not set.")
    return Endpoint(url, key, label="embedding endpoint", timeout=30)


def _at_endpoint(name: str, texts: list[str]) -> list[Vector]:
    endpoint = _endpoint(*(os.environ.get(f"MEMORY_ADMIN_EMBEDDING_{part}", "").strip() for part in ("URL", "KEY")))
    windows = [
        (owner, text[start : start + _WINDOW_CHARS])
        for owner, text in enumerate(texts)
        for start in range(0, len(text), _WINDOW_CHARS)
    ]
    totals: list[Any] = [0] * len(texts)
    for first in range(0, len(windows), _TEXTS_IN_A_CALL):
        batch = windows[first : first + _TEXTS_IN_A_CALL]
        body = {"model": name, "input": [window for _, window in batch], "encoding_format": "float"}
        vectors = endpoint.post("embeddings", body, partial(_read_vectors, len(batch)))
        for (owner, window), vector in zip(batch, vectors, strict=True):
            totals[owner] += vector * len(window)
    return [unit(total) for total in totals]


def _read_vectors(count: int, reply: Any) -> Vector:
    by_place = {item["index"]: item["embedding"] for item in reply["data"]}
    vectors = np.array([by_place[place] for place in range(count)], np.float32)
    if vectors.ndim != 2 or not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
        raise ValueError("not vectors")
    return unit(vectors)
