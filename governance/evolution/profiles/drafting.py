"""A prompt, and with a language model a draft, in a user's own style."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access.grants import ScopeName
from governance.access.principals import Principal
from governance.access.redacting import redact, redact_actor
from governance.errors import NotFound
from governance.evolution.profiles.reflecting import posts_in
from governance.inference.chat import configured_chat
from governance.inference.embedder import default_encoder
from governance.inputs import Actor, Input, Name, Reason
from governance.models import MemoryType, Recall, Scope
from governance.recall.answers import confirmed, readable_scopes, record_answer
from governance.recall.card import card, quote
from governance.recall.profile import profile_lines
from governance.storage.stores import store
from governance.storage.terms import quantise

EXAMPLES = 5
TOKEN_BUDGET = 4000
INSTRUCTIONS = "You write posts in one author's own style. Answer with the text of the post and nothing else."


class DraftRequest(Input):
    scope: ScopeName
    topic: Reason
    platform: Name
    actor: Actor | None = None


def draft_post(principal: Principal, request: DraftRequest) -> dict[str, Any]:
    """It is recorded as a recall, so each example's exposure shows it. The draft is not stored."""
    scopes = readable_scopes(principal, [request.scope])
    topic, platform = redact(principal.tenant, request.topic), redact(principal.tenant, request.platform)
    similar = _most_similar(scopes[0], topic, platform) if scopes else {}
    recall = Recall(query=topic, actor=redact_actor(principal.tenant, request.actor))
    with transaction.atomic():
        found = confirmed(principal, scopes, list(similar), timezone.now())
        examples = [
            found[key] | {"score": cosine, "evidence": {"vector": cosine}}
            for key, cosine in similar.items()
            if key in found
        ]
        profile = profile_lines(principal, scopes)
        if not profile and not examples:
            raise NotFound("This scope has no profile, and no posts on that platform.")
        record_answer(principal, recall, scopes, examples)
    prompt = (
        f"{card(examples, TOKEN_BUDGET, profile)}\n\n"
        f"Write one new post for the platform {quote(platform)} on the topic {quote(topic)}.\n"
        "Imitate the style of the profile and the earlier posts above, but do not copy them. "
        "Lengths are in words. Use nothing listed under never."
    )
    chat = configured_chat()
    draft = redact(principal.tenant, chat.complete(INSTRUCTIONS, prompt)) if chat else None
    return {"recall_id": recall.id, "prompt": prompt, "draft": draft, "examples": examples}


def _most_similar(scope: Scope, topic: str, platform: str) -> dict[UUID, float]:
    among = {
        str(post_id)
        for post_id, metadata in posts_in(scope).values_list("id", "metadata")
        if str(metadata.get("platform", "")).casefold() == platform.casefold()
    }
    if not among:
        return {}
    vector = quantise(default_encoder().encode(topic).vector)
    nearest = store().nearest(scope, vector, MemoryType.EPISODIC, EXAMPLES, among)
    return {UUID(post_id): cosine for post_id, cosine in nearest}
