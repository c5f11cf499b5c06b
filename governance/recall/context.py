"""Context with no question: what an agent needs to start or resume a run."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from governance.access.principals import Principal
from governance.access.redacting import redact_actor
from governance.formation.drafts import episode_reference
from governance.models import LASTING, Episode, Evidence, Memory, MemoryType, Recall, Scope, Status
from governance.recall.answers import confirmed, readable_scopes, record_answer
from governance.recall.card import card
from governance.recall.inputs import ContextRequest
from governance.recall.profile import profile_lines

_EACH_PART = 10
_MOST = 30


def context(principal: Principal, request: ContextRequest) -> dict[str, Any]:
    scopes, now = readable_scopes(principal, request.scopes), timezone.now()
    parts = _candidates(principal, scopes, request.episode, now)
    record = Recall(actor=redact_actor(principal.tenant, request.actor))
    with transaction.atomic():
        found = confirmed(principal, scopes, list(parts), now)
        hits = [
            found[key] | {"score": found[key]["importance"], "evidence": {part: found[key]["importance"]}}
            for key, part in parts.items()
            if key in found
        ]
        profiles = profile_lines(principal, scopes)
        record_answer(principal, record, scopes, hits)
    return {"recall_id": record.id, "card": card(hits, request.token_budget, profiles), "items": hits}


def _candidates(principal: Principal, scopes: Sequence[Scope], episode: str | None, now: datetime) -> dict[UUID, str]:
    """Working state, then the end of this episode, then what matters most; each id with the part that chose it."""
    current = Memory.objects.filter(Q(valid_to=None) | Q(valid_to__gt=now), status=Status.ACTIVE, valid_from__lte=now)
    in_scopes = current.filter(scope__in=scopes)
    working, latest = in_scopes.filter(type=MemoryType.WORKING), current.none()
    if episode:
        key, _ = episode_reference(principal.tenant, episode)
        episodes = list(Episode.objects.filter(tenant=principal.tenant, key=key, scope__in=scopes))
        repeated_there = Exists(Evidence.objects.filter(memory=OuterRef("id"), episode__in=episodes))
        working = working.filter(Q(episode__in=episodes) | Q(episode=None) | Q(repeated_there))
        latest = current.filter(episode__in=episodes)
    weight = F("importance") + F("feedback_score") / 4
    lasting = in_scopes.filter(type__in=LASTING)
    parts = {
        "working": working.order_by("-observed_at")[:_EACH_PART],
        "episode": latest.order_by("-position")[:_EACH_PART],
        "importance": lasting.order_by(weight.desc(), "-observed_at")[:_MOST],
        "recency": in_scopes.filter(type=MemoryType.EPISODIC).order_by("-revision", "-id")[: _EACH_PART // 2],
    }
    chosen: dict[UUID, str] = {}
    for part, memories in parts.items():
        for memory_id in memories.values_list("id", flat=True):
            chosen.setdefault(memory_id, part)
    return dict(list(chosen.items())[:_MOST])
