"""Memory Admin's own export: JSON Lines between a header and a trailer. docs/import-export.md describes it."""

from collections.abc import Iterator

from governance.errors import Invalid
from governance.files.json_items import read_items
from governance.files.source import SourceFile
from governance.transfer.formats.records import Exported, Record, Skip

NAME = "memory-admin"
VERSION = 1


def recognises(keys: set[str]) -> bool:
    return {"kind", "format", "version"} <= keys or {"kind", "lineage", "evidence"} <= keys


def read(file: SourceFile) -> Iterator[Record]:
    items = read_items(file)
    header = next(items, None)
    if not header or not isinstance(header.value, dict) or header.value.get("format") != NAME:
        raise Invalid("The file does not start with the header of a Memory Admin export.")
    if header.value.get("version") != VERSION:
        raise Invalid(f"The export is not of version {VERSION}, which this release reads. Upgrade Memory Admin.")
    kind = None
    for item in items:
        if not isinstance(item.value, dict):
            yield Skip(item.where, item.problem or "The record is not a JSON object.")
        elif (kind := str(item.value.pop("kind", ""))) not in ("header", "end"):
            yield Exported(item.where, kind, item.value)
    if kind != "end":
        raise Invalid("The export is cut off: it lacks its last line. Export or download it again.")
