"""Saved output of Mem0's `get_all`, from the hosted service or the open-source library."""

import re
from collections import ChainMap
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_json, parse_list, parse_time, snake_case
from governance.transfer.formats.records import Record, Skip, convert, memory, origin_of, present, with_snake_keys

LISTS = ("results", "memories", "data", "relations")
SCOPE_KINDS = {"user_id": "user", "agent_id": "agent", "run_id": "workflow", "app_id": "project"}
OWN_FIELDS = (*SCOPE_KINDS, "hash", "categories")
WRITE_FIELDS = ("scope", "tags", "observed_at", "importance")


def recognises(keys: set[str]) -> bool:
    spelt = {".".join(map(snake_case, key.split("."))) for key in keys}
    return any(
        {f"{prefix}id", f"{prefix}memory"} <= keys
        and any(prefix + name in spelt for name in OWN_FIELDS)
        and not any(prefix + name in spelt for name in WRITE_FIELDS)
        for prefix in ("", *(f"{name}." for name in LISTS))
    )


def read(file: SourceFile) -> Iterator[Record]:
    return convert(with_snake_keys(read_items(file, LISTS, whole_envelopes=True)), _records)


def _records(item: Item) -> Iterator[Record]:
    if item.list_name == "relations":
        yield Skip(item.where, "Mem0's graph relations repeat its memories and name no owner.")
        return
    row = item.value
    ids = ChainMap(present(row), present({"run_id": row.get("session_id")}), item.envelope)
    owners = list(present({name: ids.get(name) for name in SCOPE_KINDS}).items())
    created_at, updated_at = (parse_time(row.get(name), name) for name in ("created_at", "updated_at"))
    valid_to = _end_of(row.get("expiration_date"))
    was_over_when_updated = created_at and updated_at and valid_to and created_at < valid_to <= updated_at
    yield memory(
        item.where,
        row.get("memory"),
        origin_of("mem0", row.get("id"), owners, created_at, is_versioned=created_at is not None),
        # As with Mem0's client: the first id gives the scope, and the others are tags that its filters find.
        scope=f"{SCOPE_KINDS[owners[0][0]]}:{owners[0][1]}" if owners else None,
        tags=parse_list(row.get("categories")) + [f"{name}:{value}" for name, value in owners[1:]],
        source="user" if snake_case(row.get("attributed_to") or row.get("role")) == "user" else "assistant",
        speaker=row.get("actor_id"),
        metadata=parse_json(row.get("metadata"), "metadata"),
        # Mem0 rewrites a memory in place, so its text is known to hold only since the last update.
        observed_at=max(filter(None, (created_at, updated_at)), default=None),
        valid_from=created_at if was_over_when_updated else None,
        valid_to=valid_to,
    )


def _end_of(expiration_date: Any) -> datetime | None:
    """A memory lasts through the day on which it expires."""
    moment = parse_time(expiration_date, "expiration_date")
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", str(expiration_date))
    return moment + timedelta(days=1) if moment and is_day else moment
