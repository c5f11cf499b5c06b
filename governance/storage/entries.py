"""From table rows to index entries."""

import math
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from governance.models import ENDED, Memory, Status
from governance.storage.index import CURRENT, HIDDEN, PAST, Entry

_STANDING: dict[str, int] = {Status.ACTIVE: CURRENT} | dict.fromkeys(ENDED, PAST)


def entry_rows(memories: QuerySet[Memory], model: str) -> QuerySet[Memory, Any]:
    return memories.filter(embeddings__model=model).values_list(
        "id",
        "embeddings__vector",
        "terms",
        "type",
        "status",
        "episode_id",
        "position",
        "observed_at",
        "valid_from",
        "valid_to",
        "importance",
        "feedback_score",
        "last_used_at",
    )


def entry(row: Sequence[Any]) -> Entry:
    key, vector, terms, kind, status, episode, position, observed, start, end, importance, feedback, used = row
    return Entry(
        str(key),
        bytes(vector),
        bytes(terms),
        kind,
        _STANDING.get(status, HIDDEN),
        episode and episode.hex,
        position,
        observed.timestamp(),
        start.timestamp(),
        end.timestamp() if end else math.inf,
        importance,
        feedback,
        used.timestamp() if used else 0.0,
    )
