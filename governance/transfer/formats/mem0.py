"""Saved output of Mem0's `get_all`, from the hosted service or the open-source library."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_json, parse_list, parse_time, snake_case
from governance.transfer.formats.records import Record, Skip, convert, memory, present

LISTS = ("results", "memories", "data", "relations")
SCOPE_KINDS = {"user_id": "user", "agent_id": "agent", "run_id": "workflow", "app_id": "project"}
OWN_FIELDS = (*SCOPE_KINDS, "hash", "categories")
WRITE_FIELDS = ("scope", "tags", "observed_at", "importance")


def recognises(keys: set[str]) -> bool:
    return any(
        {f"{prefix}id", f"{prefix}memory"} <= keys
        and any(prefix + name in keys for name in OWN_FIELDS)
        and not any(prefix + name in keys for name in WRITE_FIELDS)
        for prefix in ("", *(f"{name}." for name in LISTS))
    )


def read(file: SourceFile) -> Iterator[Record]:
    return convert(read_items(file, LISTS, whole_envelopes=True), _records)


def _records(item: Item) -> Iterator[Record]:
    if item.list_name == "relations":
        yield Skip(item.where, "Mem0's graph relations repeat its memories and name no owner.")
        return
    row = item.value
    ids = item.envelope | {"run_id": row.get("session_id")} | present(row)
    owners = [(name, ids[name]) for name in SCOPE_KINDS if ids.get(name)]
    yield memory(
        item.where,
        row.get("memory"),
        # As with Mem0's client: the first id gives the scope, and the others are tags that its filters find.
        scope=f"{SCOPE_KINDS[owners[0][0]]}:{owners[0][1]}" if owners else None,
        tags=parse_list(row.get("categories")) + [f"{name}:{value}" for name, value in owners[1:]],
        source="user" if snake_case(row.get("attributed_to") or row.get("role")) == "user" else "assistant",
        speaker=row.get("actor_id"),
        metadata=parse_json(row.get("metadata"), "metadata"),
        observed_at=parse_time(row.get("created_at") or row.get("updated_at"), "created_at"),
        valid_to=_end_of(row.get("expiration_date")),
    )


def _end_of(expiration_date: Any) -> datetime | None:
    """A memory lasts through the day on which it expires."""
    moment = parse_time(expiration_date, "expiration_date")
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", str(expiration_date))
    return moment + timedelta(days=1) if moment and is_day else moment
