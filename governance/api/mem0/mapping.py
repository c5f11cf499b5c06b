"""Between Mem0's memories and ours.

Mem0's id is our lineage. The first of its four owner ids is the scope, and the others are tags.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from governance.errors import Invalid
from governance.models import HELD, Status
from governance.transfer.formats.mem0 import SCOPE_KINDS
from memory_admin.client.shapes import write_notice

Json = dict[str, Any]

OWNERS = tuple(SCOPE_KINDS)  # in order of precedence


def scope_of(owner: str, value: str) -> str:
    return f"{SCOPE_KINDS[owner]}:{value}"


def owner_of(scope: str) -> tuple[str, str] | None:
    kind, _, value = scope.partition(":")
    return next(((owner, value) for owner in OWNERS if SCOPE_KINDS[owner] == kind), None)


def tag_of(owner: str, value: str) -> str:
    return f"{owner}:{value}"


def placed(owners: Mapping[str, str]) -> tuple[str, list[str]]:
    """The scope and tags of a write with these ids."""
    given = [owner for owner in OWNERS if owner in owners]
    if not given:
        raise Invalid(f"One of {', '.join(OWNERS)} is required.")
    return scope_of(given[0], owners[given[0]]), [tag_of(owner, owners[owner]) for owner in given[1:]]


def owners_of(memory: Mapping[str, Any]) -> dict[str, list[str]]:
    """A text that was added in two runs is one memory, so an id can have several values."""
    owners: dict[str, list[str]] = {owner: [] for owner in OWNERS}
    if first := owner_of(memory["scope"]):
        owners[first[0]].append(first[1])
    for tag in memory["tags"]:
        owner, _, value = tag.partition(":")
        # The scope alone says whose memory it is.
        if owner in OWNERS[1:] and value:
            owners[owner].append(value)
    return owners


def categories_of(memory: Mapping[str, Any]) -> list[str]:
    return [tag for tag in memory["tags"] if tag.partition(":")[0] not in OWNERS]


def as_mem0(memory: Mapping[str, Any]) -> Json:
    """Of a memory as `describe` gives it."""
    owners = {owner: values[0] if values else None for owner, values in owners_of(memory).items()}
    return {
        "id": memory["lineage"],
        "memory": memory["text"],
        **owners,
        "session_id": owners["run_id"],
        "metadata": memory["metadata"],
        "categories": categories_of(memory),
        "created_at": memory["observed_at"],
        "updated_at": memory["created_at"],
        "expiration_date": memory["valid_to"] and (memory["valid_to"] - timedelta(microseconds=1)).date(),
        "status": memory["status"],
    }


def as_result(memory: Any, *, created: bool) -> Json:
    """One entry of the answer to `add`."""
    event = "HELD" if memory["status"] in HELD else "ADD" if created else "NONE"
    result = {"id": memory["lineage"], "event": event, "memory": memory["text"], "data": {"memory": memory["text"]}}
    return result | outcome_of(memory)


def outcome_of(memory: Any) -> Json:
    if memory["status"] == Status.ACTIVE:
        return {"status": Status.ACTIVE}
    return {"status": memory["status"], "case_id": memory["case_id"], "message": write_notice(memory)}
