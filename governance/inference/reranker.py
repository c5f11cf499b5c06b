"""The optional second look: a cross-encoder reads the query together with each text."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer

from governance.inference.runtime import load_tokenizer
from governance.inference.weightless import open_graph

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
GRAPH = Path(__file__).parent / "trained" / "reranker.onnx"
QUERY_TOKENS = 64
TEXT_TOKENS = 192


def rerank_scores(query: str, texts: Sequence[str]) -> list[float]:
    """A logit for each text, from about -11 (unrelated) to 11. Only the start of a long query or text is read."""
    session, tokenizer = _model()
    opening, separator = tokenizer.encode("", padding=None).ids
    first = [opening, *_token_ids(tokenizer, query)[:QUERY_TOKENS], separator]
    scores = []
    for text in texts:  # one at a time: padding a batch costs more than it saves on one thread
        ids = np.array([[*first, *_token_ids(tokenizer, text)[:TEXT_TOKENS], separator]], np.int64)
        segments = np.ones_like(ids)
        segments[0, : len(first)] = 0
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        scores.append(session.run(None, inputs)[0].item())
    return scores


def _token_ids(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    return tokenizer.encode(
        text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
    ).ids


@cache
def _model() -> tuple[onnxruntime.InferenceSession, CompiledTokenizer]:
    return open_graph(GRAPH), load_tokenizer(REPOSITORY)
