"""Memory Admin's own export: JSON Lines between a header and a trailer. docs/import-export.md describes it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from governance.errors import Invalid
from governance.files.json_items import NOT_AN_OBJECT, Item, read_items
from governance.files.source import SourceFile
from governance.transfer.formats.records import Exported, Notice, Record, Skip

NAME = "memory-admin"
VERSION = 1


def recognises(keys: set[str]) -> bool:
    return {"kind", "format", "version"} <= keys or {"kind", "lineage", "evidence"} <= keys


def read(file: SourceFile) -> Iterator[Record]:
    """Several exports may follow each other."""
    items = read_items(file)
    for header in items:
        _check_header(header.value)
        yield from _lines_to_the_end(items)


def _check_header(header: Any) -> None:
    if not isinstance(header, dict) or header.get("format") != NAME:
        raise Invalid("The file does not start with the header of a Memory Admin export, or goes on past its end.")
    if header.get("version") != VERSION:
        raise Invalid(f"The export is not of version {VERSION}, which this release reads. Upgrade Memory Admin.")


def _lines_to_the_end(items: Iterator[Item]) -> Iterator[Record]:
    counts: Counter[str] = Counter()
    for item in items:
        if not isinstance(item.value, dict):
            yield Skip(item.where, item.problem or NOT_AN_OBJECT)
            continue
        kind = str(item.value.pop("kind", ""))
        if kind == "header":
            break
        if kind == "end":
            yield from _differences(item, counts)
            return
        counts[kind] += 1
        yield Exported(item.where, kind, item.value)
    raise Invalid("The export is cut off: it lacks its last line. Export or download it again.")


def _differences(end: Item, counts: Counter[str]) -> Iterator[Notice]:
    stated = end.value.get("counts")
    for kind, count in stated.items() if isinstance(stated, dict) else ():
        if isinstance(count, int) and counts[kind] != count:
            difference = f"Lines of the kind {kind[:20]}: {counts[kind]}, not {count}."
            yield Notice(end.where, f"The export was changed after it was made. {difference}")
