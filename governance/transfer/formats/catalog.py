"""The formats by name, and which of them a file is in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from governance.errors import Invalid, Refusal
from governance.files.archives import check_members, is_workbook, is_zip, open_zip
from governance.files.json_items import is_json, outline, read_items
from governance.files.source import SourceFile
from governance.files.tables import has_header
from governance.transfer.formats import (
    chatgpt,
    claude_code,
    letta,
    markdown,
    mcp_graph,
    mem0,
    native,
    openai_chat,
    table,
    zep,
)
from governance.transfer.formats.records import Record, Skip

TABLE_SUFFIXES = (".csv", ".tsv", ".xls")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".af")
READABLE_SUFFIXES = (*markdown.SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES)


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    read: Callable[[SourceFile], Iterator[Record]]
    recognises: Callable[[set[str]], bool] = lambda keys: False  # By the outline of a JSON file.


def _read_archive(file: SourceFile) -> Iterator[Record]:
    with open_zip(file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and not _is_litter(member.filename)]
        conversations = [member for member in members if chatgpt.ARCHIVE_MEMBER.search(member.filename)]
        members = sorted(conversations or members, key=lambda member: member.filename)
        check_members(member for member in members if member.filename.lower().endswith(READABLE_SUFFIXES))
        for member in members:
            if not member.filename.lower().endswith(READABLE_SUFFIXES):
                yield Skip(member.filename, "Files of this kind are not read from an archive.")
                continue
            with archive.open(member) as stream:
                yield from _read_member(SourceFile(member.filename, stream))


def _is_litter(name: str) -> bool:
    return name.startswith("__MACOSX/") or PurePosixPath(name).name in (".DS_Store", "Thumbs.db")


def _read_member(file: SourceFile) -> Iterator[Record]:
    try:
        if is_zip(file):
            raise Invalid("An archive inside an archive is not read. Unpack it first.")
        for record in recognise(file).read(file):
            yield replace(record, where=f"{file.name}, {record.where}")
    except Refusal as error:
        yield Skip(file.name, str(error))


# In the order of recognition: the more particular a format's keys, the earlier it stands.
FORMATS = {
    entry.name: entry
    for entry in (
        Format(native.NAME, "Memory Admin export", native.read, native.recognises),
        Format("chatgpt", "ChatGPT export", chatgpt.read, chatgpt.recognises),
        Format("letta", "Letta agent file", letta.read, letta.recognises),
        Format("mcp-memory", "MCP memory server graph", mcp_graph.read, mcp_graph.recognises),
        Format("claude-code", "Claude Code transcript", claude_code.read, claude_code.recognises),
        Format("mem0", "Mem0 dump", mem0.read, mem0.recognises),
        Format("zep", "Zep or Graphiti facts", zep.read, zep.recognises),
        Format("openai", "OpenAI chat messages", openai_chat.read, openai_chat.recognises),
        Format("table", "Table of memories", table.read, table.recognises),
        Format("markdown", "Markdown notes", markdown.read),
        Format("zip", "Zip archive", _read_archive),
    )
}
OTHER_NAMES = {"csv": "table", "xlsx": "table", "excel": "table", "jsonl": "table", "graphiti": "zep", "md": "markdown"}


def choose(file: SourceFile, name: str = "") -> Format:
    """The named format, else the one recognised. The files of an archive are always recognised one by one."""
    if not name:
        return recognise(file)
    if not (named := FORMATS.get(OTHER_NAMES.get(name.lower(), name.lower()))):
        raise Invalid(f"There is no such format. The formats are {', '.join(FORMATS)}.")
    return recognise(file) if is_zip(file) else named


def recognise(file: SourceFile) -> Format:
    if not file.head().strip() and len(file.head()) < 1024:
        raise Invalid("The file is empty.")
    if is_workbook(file) or file.suffix in TABLE_SUFFIXES:
        return FORMATS["table"]
    if is_zip(file):
        with open_zip(file) as archive:
            is_chatgpt = any(map(chatgpt.ARCHIVE_MEMBER.search, archive.namelist()))
        return replace(FORMATS["chatgpt"], read=_read_archive) if is_chatgpt else FORMATS["zip"]
    if file.suffix in JSON_SUFFIXES or is_json(file):
        return _json_format(file)
    if file.suffix in ("", ".txt") and has_header(file, table.COLUMNS):
        return FORMATS["table"]
    if file.suffix in markdown.SUFFIXES or file.name.endswith("rules"):  # .cursorrules and the like
        return FORMATS["markdown"]
    raise _unrecognised()


def _json_format(file: SourceFile) -> Format:
    keys = outline(file)
    for entry in FORMATS.values():
        if entry.recognises(keys):
            return entry
    first = next(read_items(file, table.COLUMNS.json_lists), None)  # Also raises if the JSON is broken.
    if first is None or (isinstance(first.value, dict) and [] in map(first.value.get, table.COLUMNS.json_lists)):
        raise Invalid("The file holds no records.")
    raise _unrecognised()


def _unrecognised() -> Invalid:
    return Invalid(f"The file's format was not recognised. If it is one of these, name it: {', '.join(FORMATS)}.")
