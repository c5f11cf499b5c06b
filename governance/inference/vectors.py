"""Vectors from whichever embedding model a tenant uses."""

from functools import cache

from governance.inference.embedder import Encoder, Vector, default_encoder
from governance.inference.names import DEFAULT_MODEL


@cache
def _encoder(model: str) -> Encoder:
    return default_encoder() if model == DEFAULT_MODEL else Encoder(model)


def embed(model: str, texts: list[str]) -> list[Vector]:
    return [encoded.vector for encoded in _encoder(model).encode_all(texts)]
