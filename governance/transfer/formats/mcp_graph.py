"""The knowledge graph of the MCP reference memory server, and of its forks."""

import re
from collections.abc import Iterator
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time, snake_case, tidy
from governance.transfer.formats.records import Record, Skip, convert, memory, with_snake_keys

LISTS = ("entities", "relations")


def recognises(keys: set[str]) -> bool:
    return bool(keys & {"entityType", "relationType", "entities.entityType", "relations.relationType"})


def read(file: SourceFile) -> Iterator[Record]:
    return convert(with_snake_keys(read_items(file, LISTS)), _records)


def _records(item: Item) -> Iterator[Record]:
    row = item.value
    observed_at = parse_time(row.get("created_at"), "createdAt")
    if all(row.get(name) for name in ("from", "relation_type", "to")):
        relation = _worded(row["relation_type"])
        predicate = "_".join(relation.lower().split())
        fact = {"subject": row["from"], "predicate": predicate, "object": row["to"], "single_valued": False}
        text = f"{row['from']} {relation} {row['to']}"
        yield memory(item.where, text, facts=[fact], observed_at=observed_at)
    elif row.get("name"):
        name, kind = tidy(str(row["name"])), row.get("entity_type")
        observations = row.get("observations") or [kind]
        for number, observation in enumerate([observations] if isinstance(observations, str) else observations, 1):
            if isinstance(observation, dict):  # Forks add a time or a confidence to each observation.
                observation = observation.get("content") or observation.get("text")
            # An observation seldom names its entity: "Lives in San Francisco".
            text = f"{name}: {observation.strip()}" if observation and observation.strip() else ""
            where = f"{item.where}, observation {number}"
            yield memory(where, text, tags=kind and [kind], metadata={"entity": name}, observed_at=observed_at)
    else:
        yield Skip(item.where, "The record is neither a named entity nor a whole relation.")


def _worded(relation: Any) -> str:
    """`works_at` and `worksAt` are identifiers. Anything else is already as its writer would say it."""
    written = tidy(str(relation)).strip()
    return snake_case(written).replace("_", " ") if re.fullmatch(r"\w+(-\w+)*", written) else written
