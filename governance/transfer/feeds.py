"""Where an import's records come from: a file, or an Oracle schema."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from governance.errors import Invalid
from governance.files.source import SourceFile
from governance.files.values import tidy
from governance.transfer.formats import catalog, oracle
from governance.transfer.formats.records import Record

ORACLE = "oracle"


@dataclass(frozen=True)
class Feed:
    name: str
    format: str
    records: Callable[[], Iterator[Record]]  # Each call starts from the beginning.
    content_hash: str = ""  # Empty for a source whose records can shift between two readings.


def label_of(format_name: str) -> str:
    return "Oracle Agent Memory tables" if format_name == ORACLE else catalog.FORMATS[format_name].label


def file_feed(file: SourceFile, format_name: str = "", content_hash: str = "") -> Feed:
    chosen = catalog.choose(file, format_name)
    return Feed(tidy(file.name), chosen.name, lambda: chosen.read(file), content_hash)


@contextmanager
def open_feed(source: str, format_name: str = "") -> Iterator[Feed]:
    if source.startswith(oracle.SCHEME):
        with oracle.open_store(source) as store:
            yield Feed(f"{store.schema}.{store.prefix}MEMORY", ORACLE, store.read)
        return
    path = Path(source)
    if not path.is_file():
        hint = "Zip a folder first; a pipe cannot be read twice." if path.exists() else "It does not exist."
        raise Invalid(f"{source.partition('://')[0]} is not a file. {hint}")
    with path.open("rb") as stream:
        content_hash = hashlib.file_digest(stream, "sha256").hexdigest()
        yield file_feed(SourceFile(path.name, stream), format_name, content_hash)
