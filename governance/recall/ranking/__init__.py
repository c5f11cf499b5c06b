"""Which memories answer a question, in what order, and why. Pure numpy over `ScopeIndex`."""

from governance.recall.ranking.fusion import Explanation, Ranked, Weights, explain, rank
from governance.recall.ranking.question import Question, ask
from governance.recall.ranking.reranking import RERANK_DEPTH, reranked

__all__ = [
    "RERANK_DEPTH",
    "Explanation",
    "Question",
    "Ranked",
    "Weights",
    "ask",
    "explain",
    "rank",
    "reranked",
]
