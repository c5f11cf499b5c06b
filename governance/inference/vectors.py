"""Vectors from whichever embedding model a tenant uses."""

from collections.abc import Callable
from functools import cache

from governance.errors import Invalid
from governance.inference.embedder import Encoder, Vector, default_encoder
from governance.inference.names import DEFAULT_MODEL, IN_DATABASE

# Set at start-up if the database can embed. It takes the model's name there, and the texts.
embed_in_database: Callable[[str, list[str]], list[Vector]] | None = None


@cache
def _encoder(model: str) -> Encoder:
    return default_encoder() if model == DEFAULT_MODEL else Encoder(model)


def embed(model: str, texts: list[str]) -> list[Vector]:
    if model.startswith(IN_DATABASE):
        if not embed_in_database:
            raise Invalid(f"The model {model} needs an Oracle database.")
        return embed_in_database(model.removeprefix(IN_DATABASE), texts)
    return [encoded.vector for encoded in _encoder(model).encode_all(texts)]
