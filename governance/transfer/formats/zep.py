"""The facts (entity edges) of a Zep or Graphiti graph, with the time for which each was true."""

from collections.abc import Iterator
from typing import Any

from governance.files.json_items import Item, outline, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time, snake_case
from governance.transfer.formats.records import (
    Record,
    Skip,
    convert,
    memory,
    origin_of,
    owner_scope,
    present,
    with_snake_keys,
)

FACT_LISTS = ("edges", "facts", "entity_edges", "relevant_facts", "results")
NODE_LISTS = ("nodes", "entities", "entity_nodes")
LISTS = (*FACT_LISTS, *NODE_LISTS, "episodes", "communities")
OWN_FIELDS = ("uuid", "uuid_", "valid_at", "validAt", "invalid_at", "invalidAt", "source_node_uuid")


def recognises(keys: set[str]) -> bool:
    prefixes = ("", *(f"{name}." for name in FACT_LISTS))
    has_facts = any(f"{prefix}fact" in keys and prefix + name in keys for prefix in prefixes for name in OWN_FIELDS)
    return has_facts or any(f"{name}.uuid" in keys for name in (*NODE_LISTS, "episodes"))


def read(file: SourceFile) -> Iterator[Record]:
    names = {}
    groups = set()
    for item in _items(file):
        if isinstance(item.value, dict) and "fact" in item.value:
            groups.add(_group(item.value))
        elif isinstance(item.value, dict):
            names[str(item.value.get("uuid"))] = item.value.get("name")
    return convert(
        _items(file, whole_envelopes=True), lambda item: _records(item, names, has_many_groups=len(groups) > 1)
    )


def _items(file: SourceFile, *, whole_envelopes: bool = False) -> Iterator[Item]:
    is_bare = "fact" in outline(file)  # Then `episodes` is an edge's own list of ids.
    return with_snake_keys(read_items(file, () if is_bare else LISTS, whole_envelopes=whole_envelopes))


def _group(edge: dict[str, Any]) -> str:
    return str(edge.get("group_id") or edge.get("graph_id") or "")


def _records(item: Item, names: dict[str, Any], *, has_many_groups: bool) -> Iterator[Record]:
    edge = item.value
    if "fact" not in edge:
        if item.list_name not in NODE_LISTS:
            yield Skip(item.where, "The record is not a fact.")
        return
    scope = owner_scope(user=edge.get("user_id")) or owner_scope(user=item.envelope.get("user_id"))
    if not scope and has_many_groups and _group(edge):
        scope = f"project:{_group(edge)}"
    subject, target = (
        edge.get(f"{end}_node_name") or names.get(edge.get(f"{end}_node_uuid", "")) for end in ("source", "target")
    )
    fact = {"subject": subject, "predicate": snake_case(edge.get("name") or ""), "object": target}
    created_at, valid_at = (parse_time(edge.get(name), name) for name in ("created_at", "valid_at"))
    yield memory(
        item.where,
        edge["fact"],
        origin_of("zep", edge.get("uuid"), _group(edge), created_at or valid_at),
        scope=scope,
        # Zep has already decided which facts ended, so none may end another here.
        facts=[fact | {"single_valued": False}] if all(fact.values()) else None,
        metadata=present({"group_id": _group(edge)}),
        observed_at=created_at,
        valid_from=valid_at,
        valid_to=parse_time(edge.get("invalid_at") or edge.get("expired_at"), "invalid_at"),
    )
