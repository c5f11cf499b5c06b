"""Recall: from a question to checked, recorded hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access.principals import Principal
from governance.access.redacting import redact, redact_actor, redactor_of
from governance.inference.reranker import rerank_scores
from governance.inference.vectors import embed, is_multilingual
from governance.models import Recall, Scope
from governance.recall.answers import Hit, confirmed, readable_scopes, record_answer
from governance.recall.card import card
from governance.recall.inputs import RecallRequest
from governance.recall.ranking import (
    RERANK_DEPTH,
    Explanation,
    Question,
    Ranked,
    Weights,
    ask,
    explain,
    rank,
    reranked,
)
from governance.storage.stores import store
from governance.storage.terms import filter_terms


@dataclass(frozen=True)
class Search:
    """A question that has been redacted, checked against the principal's grants, and embedded."""

    principal: Principal
    request: RecallRequest
    scopes: Sequence[Scope]
    query: str
    question: Question
    now: datetime
    model: str
    weights: Weights


def recall(principal: Principal, request: RecallRequest) -> dict[str, Any]:
    search = begin(principal, request)
    ranked = propose(search)
    record = Recall(query=search.query, as_of=request.as_of, actor=redact_actor(principal.tenant, request.actor))
    with transaction.atomic():
        hits = confirm(search, ranked)
        record_answer(principal, record, search.scopes, hits)
    return {"recall_id": record.id, "card": card(hits, request.token_budget), "items": hits}


def begin(
    principal: Principal, request: RecallRequest, *, model: str | None = None, weights: dict[str, float] | None = None
) -> Search:
    """Another `model` or `weights` can be given to see what they would answer."""
    tenant = principal.tenant
    scopes = readable_scopes(principal, request.scopes)
    query, model, now = redact(tenant, request.query), model or tenant.embedding_model, timezone.now()
    question = ask(
        query,
        embed(model, [query.strip()])[0],
        now=now,
        as_of=request.as_of,
        tags=[redact(tenant, tag) for tag in request.tags],
        types=request.types,
        multilingual=is_multilingual(model),
        metadata=redactor_of(tenant).json(request.metadata)[0] if request.metadata else None,
    )
    multipliers = Weights(**(principal.policy.weights if weights is None else weights))
    return Search(principal, request, scopes, query, question, now, model, multipliers)


def propose(search: Search) -> list[Ranked]:
    rerank = search.principal.policy.rerank
    depth = max(search.request.k, RERANK_DEPTH if rerank else 0)
    with store().candidates(search.scopes, search.model, search.question, depth) as indexes:
        ranked = rank(indexes, search.question, weights=search.weights, linked=store().linked, limit=depth)
    return _second_look(search, ranked[:RERANK_DEPTH]) + ranked[RERANK_DEPTH:] if rerank else ranked


def _second_look(search: Search, ranked: list[Ranked]) -> list[Ranked]:
    found = confirmed(
        search.principal, search.scopes, [UUID(each.id) for each in ranked], search.now, search.request.as_of
    )
    ranked = [each for each in ranked if UUID(each.id) in found]
    scores = rerank_scores(search.query, [found[UUID(each.id)]["text"] for each in ranked])
    return reranked(ranked, scores, search.weights)


def why(search: Search, memory_id: UUID) -> Explanation:
    with store().candidates(search.scopes, search.model, search.question, search.request.k, [memory_id]) as indexes:
        return explain(indexes, search.question, str(memory_id), weights=search.weights, linked=store().linked)


def confirm(search: Search, ranked: Sequence[Ranked]) -> list[Hit]:
    """The hits. Whoever shows them to anyone records that in the same transaction."""

    def check(ids: list[UUID]) -> dict[UUID, Hit]:
        return confirmed(search.principal, search.scopes, ids, search.now, search.request.as_of)

    by_id = {UUID(each.id): each for each in ranked}
    found = check(list(by_id))
    hits: list[Hit] = [
        found[key] | {"score": each.score, "evidence": each.evidence} for key, each in by_id.items() if key in found
    ]
    if rivals := {other for hit in hits for other in hit["conflicts_with"]}:
        wanted = {key: rival for key, rival in check(list(rivals)).items() if _passes_filters(rival, search.question)}
        hits = _with_rivals(hits, wanted)
    return hits[: search.request.k]


def _passes_filters(hit: Hit, question: Question) -> bool:
    has_type = not question.types or hit["type"] in question.types
    return has_type and set(question.filter_terms) <= set(filter_terms(hit["tags"], hit["metadata"]))


def _with_rivals(hits: list[Hit], rivals: dict[UUID, Hit]) -> list[Hit]:
    """Memories in an undecided conflict come together, the newer first, in the place of the better one."""
    ranked = {hit["id"]: hit for hit in hits}
    ordered: dict[UUID, Hit] = {}
    for hit in hits:
        borrowed = {"score": hit["score"], "evidence": {"graph": hit["score"]}}
        others = [ranked.get(key) or rivals[key] | borrowed for key in hit["conflicts_with"] if key in rivals]
        for each in sorted([hit, *others], key=lambda each: (each["observed_at"], each["id"]), reverse=True):
            ordered.setdefault(each["id"], each)
    return list(ordered.values())
