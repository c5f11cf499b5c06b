"""Memories as rows of CSV, Excel, JSON or JSON Lines, with the fields of a write as columns."""

import re
from collections.abc import Iterator

from governance.errors import Invalid
from governance.files.source import SourceFile
from governance.files.tables import Columns, Row, read_rows
from governance.transfer.formats.records import Notice, Record, Skip, memory, owner_scope

COLUMNS = Columns(
    names={
        "text": ("memory", "content", "memory_text", "fact", "note", "body"),
        "scope": (),
        "user_id": ("user", "owner"),
        "agent_id": ("agent",),
        "type": ("memory_type",),
        "source": (),
        "tags": ("tag", "categories", "category", "labels"),
        "importance": (),
        "observed_at": ("observed", "created_at", "created", "timestamp", "date", "time"),
        "valid_from": ("valid_at",),
        "valid_to": ("valid_until", "invalid_at", "expires_at", "expires", "expiration_date"),
        "speaker": (),
        "episode": ("conversation_id", "session_id"),
        "metadata": (),
        "facts": (),
        "status": (),
    },
    required=["text"],
    dates=["observed_at", "valid_from", "valid_to"],
    json_lists=["items", "memories", "results", "data"],
)
ENDED = ("superseded", "expired")
WITHDRAWN = (
    "quarantined",
    "pending",
    "rejected",
    "suppressed",
    "replaced",
    "forgotten",
    "erased",
    "deleted",
    "invalid",
    "removed",
    "revoked",
    "archived",
    "inactive",
)
MAX_NOTICES = 20


def recognises(keys: set[str]) -> bool:
    prefixes = ("", *(f"{name}." for name in COLUMNS.json_lists))
    names = [key.removeprefix(prefix) for prefix in prefixes for key in keys if key.startswith(prefix)]
    return "text" in COLUMNS.match(names)


def read(file: SourceFile) -> Iterator[Record]:
    reported: set[str] = set()
    for row in read_rows(file, COLUMNS):
        for heading in row.ignored:
            if heading not in reported and len(reported) < MAX_NOTICES:
                reported.add(heading)
                yield Notice(row.where, f'The column "{heading[:60]}" is not a field of a memory, and is left out.')
        try:
            yield _record(row)
        except Invalid as error:
            yield Skip(row.where, str(error))


def _record(row: Row) -> Record:
    status = row.keyword("status")
    if status in WITHDRAWN or (status in ENDED and not row.time("valid_to")):
        return Skip(row.where, f"The memory is marked {status}.")
    return memory(
        row.where,
        row.text("text"),
        scope=_scope(row),
        type=row.keyword("type"),
        source=row.keyword("source"),
        tags=row.words("tags"),
        importance=row.number("importance"),
        observed_at=row.time("observed_at"),
        valid_from=row.time("valid_from"),
        valid_to=row.time("valid_to"),
        speaker=row.text("speaker"),
        episode=row.text("episode"),
        metadata=row.json("metadata"),
        facts=row.json("facts"),
    )


def _scope(row: Row) -> str | None:
    if scope := row.text("scope"):
        kind, *owner = re.split(r"\s*:\s*", scope, maxsplit=1)  # "User: ann" is user:ann.
        return ":".join([kind.lower(), *owner])
    return owner_scope(user=row.identifier("user_id")) or owner_scope(agent=row.identifier("agent_id"))
