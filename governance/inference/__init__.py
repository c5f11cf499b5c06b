"""The embedder, reranker, judge and chat model."""
