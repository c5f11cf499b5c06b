"""Saved output of Mem0's `get_all`, from the hosted service or the open-source library."""

from collections.abc import Iterator

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_json, parse_list, parse_time, snake_case
from governance.transfer.formats.records import Record, Skip, convert, memory, owner_scope, present

LISTS = ("results", "memories", "data", "relations")
OWN_FIELDS = ("user_id", "agent_id", "run_id", "hash", "categories")
WRITE_FIELDS = ("scope", "tags", "observed_at", "importance")


def recognises(keys: set[str]) -> bool:
    return any(
        {f"{prefix}id", f"{prefix}memory"} <= keys
        and any(prefix + name in keys for name in OWN_FIELDS)
        and not any(prefix + name in keys for name in WRITE_FIELDS)
        for prefix in ("", *(f"{name}." for name in LISTS))
    )


def read(file: SourceFile) -> Iterator[Record]:
    return convert(read_items(file, LISTS), _records)


def _records(item: Item) -> Iterator[Record]:
    if item.list_name == "relations":
        yield Skip(item.where, "Mem0's graph relations repeat its memories and name no owner.")
        return
    row = item.value
    owners = {name: row.get(name) or item.envelope.get(name) for name in ("user_id", "agent_id", "app_id", "run_id")}
    owners["run_id"] = owners["run_id"] or row.get("session_id")
    yield memory(
        item.where,
        row.get("memory"),
        scope=owner_scope(user=owners["user_id"], agent=owners["agent_id"], run=owners["run_id"]),
        source="user" if snake_case(row.get("attributed_to") or row.get("role")) == "user" else "assistant",
        speaker=row.get("actor_id"),
        tags=parse_list(row.get("categories")),
        metadata=(parse_json(row.get("metadata"), "metadata") or {}) | present(owners),
        observed_at=parse_time(row.get("created_at") or row.get("updated_at"), "created_at"),
        valid_to=parse_time(row.get("expiration_date"), "expiration_date"),
    )
