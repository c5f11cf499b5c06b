"""Stored queries that quote what is being erased, though they did not return it."""

from collections.abc import Callable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from governance.erasure.holds import held
from governance.erasure.reach import Reach
from governance.erasure.sweeping import sweep
from governance.inference.embedder import default_encoder
from governance.language.words import tokens
from governance.models import Memory, Message, Recall, Scope
from governance.storage.terms import Kind, term

_TEXTS_READ = 500
_MOST_TERMS = 2_000


def distinctive_terms(reach: Reach) -> dict[str, Any]:
    """Hashes of the words that no dictionary has, such as names and codes, with the scopes where they were."""
    memories = Memory.objects.filter(id__in=sorted(reach.memories)[:_TEXTS_READ]).values_list("text", "scope_id")
    messages = Message.objects.filter(id__in=sorted(reach.messages)[:_TEXTS_READ])
    texts = [*memories, *messages.values_list("content", "episode__scope_id")]
    vocabulary = default_encoder().tokenizer
    rare = {word for text, _ in texts for word in _lowered(text) if vocabulary.token_to_id(word) is None}
    terms = sorted(term(Kind.WORD, word) for word in rare)[:_MOST_TERMS]
    return {"terms": terms, "scopes": sorted({str(scope_id) for _, scope_id in texts})}


def _lowered(text: str) -> list[str]:
    return [token.lower() for token in tokens(text)]


def quoting(search: dict[str, Any]) -> Callable[[Recall], bool]:
    terms, scopes = set(search["terms"]), set(search["scopes"])

    def quotes(recall: Recall) -> bool:
        asked = (term(Kind.WORD, word) for word in _lowered(recall.query))
        return not scopes.isdisjoint(recall.scopes) and not terms.isdisjoint(asked)

    return quotes


def held_scopes(tenant_id: UUID) -> QuerySet[Scope]:
    return Scope.objects.filter(held(tenant_id).condition(""), tenant_id=tenant_id)


def held_scope_ids(tenant_id: UUID) -> set[str]:
    return set(map(str, held_scopes(tenant_id).values_list("id", flat=True)))


def recalls_where(tenant_id: UUID, rows: QuerySet[Recall], test: Callable[[Recall], bool]) -> Iterator[list[UUID]]:
    """Page by page, leaving out those that asked a scope under a hold."""
    under_hold = held_scope_ids(tenant_id)
    for page in sweep(rows.filter(tenant_id=tenant_id), "query", "scopes"):
        if ids := [recall.id for recall in page if under_hold.isdisjoint(recall.scopes) and test(recall)]:
            yield ids
