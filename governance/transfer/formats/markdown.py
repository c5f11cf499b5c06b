"""Markdown notes such as AGENTS.md: a memory for each bullet, paragraph, table row or list of steps."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from governance.errors import TooLarge
from governance.files.source import SourceFile
from governance.files.values import tidy
from governance.transfer.formats.records import Record, memory

SUFFIXES = (".md", ".markdown", ".mdc", ".mdx", ".txt")
MAX_MB, MAX_LINES = 1, 20_000  # The parser holds several objects for each line and table cell.
MAX_LEAD_IN = 200
FRONT_MATTER = re.compile(r"\A---[ \t]*\n[\w-]+:.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
BULLET = re.compile(r"\A\s*[-*+]\s+")
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass
class Note:
    line: int
    heading: str
    text: str


def read(file: SourceFile) -> Iterator[Record]:
    with file.text() as stream:
        source = stream.read(MAX_MB * 2**20 + 1)
    if len(source) > MAX_MB * 2**20 or source.count("\n") > MAX_LINES:
        raise TooLarge(f"The notes are larger than the limit of {MAX_MB} MB or {MAX_LINES:,} lines. Split the file.")
    source = FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), tidy(source))
    for note in _notes(source):
        # Under its heading, "Run it before each commit" still says what it is about.
        text = f"{note.heading}: {note.text}" if note.heading else note.text
        yield memory(f"line {note.line}", text, source="document")


def _notes(source: str) -> list[Note]:
    lines = source.split("\n")
    notes: list[Note] = []
    headings: dict[int, str] = {}
    paragraph: Note | None = None  # The block just before, which may introduce this one.
    blocks = SyntaxTreeNode(PARSER.parse(source)).children
    has_title = sum(block.tag == "h1" for block in blocks) == 1  # It would only repeat itself in every note.
    for block in blocks:
        if block.type == "heading":
            level = int(block.tag[1])
            headings = {above: title for above, title in headings.items() if above < level}
            headings[level] = block.children[0].content.strip(" :")[:MAX_LEAD_IN]
            paragraph = None
            continue
        titles = [title for level, title in headings.items() if level > 1 or not has_title] or list(headings.values())
        found = [Note(line, " > ".join(titles), text) for line, text in _pieces(block, lines) if text]
        introduces = paragraph is not None and paragraph.text.rstrip("*_").endswith(":")
        if paragraph and found and (block.type in ("fence", "code_block") or (introduces and len(found) == 1)):
            paragraph.text += f"\n{found[0].text}"
            paragraph = None
            continue
        if paragraph and found and introduces and len(paragraph.text) <= MAX_LEAD_IN:
            notes.pop()  # "Never do these:" must stay with every item, or each would say the opposite.
        if paragraph and introduces:
            for note in found:
                note.text = f"{_last_sentence(paragraph.text)} {note.text}"
        notes += found
        paragraph = found[0] if found and block.type == "paragraph" else None
    return notes


def _last_sentence(text: str) -> str:
    return text if len(text) <= MAX_LEAD_IN else re.split(r"(?<=[.!?])\s+", text)[-1][-MAX_LEAD_IN:]


def _pieces(block: SyntaxTreeNode, lines: list[str]) -> Iterator[tuple[int, str]]:
    if block.type == "bullet_list":
        for item in block.children:
            line, text = _source(item, lines)
            first, _, rest = BULLET.sub("", text + " ").partition("\n")
            yield line, f"{first}\n{textwrap.dedent(rest)}".strip()
    elif block.type == "table":
        header, *rows = (row for section in block.children for row in section.children)
        for row in rows:
            pairs = zip(_cells(header), _cells(row), strict=False)
            yield _source(row, lines)[0], "; ".join(f"{name[:MAX_LEAD_IN]}: {cell}" for name, cell in pairs if cell)
    elif block.type == "html_block":
        line, text = _source(block, lines)
        text = COMMENT.sub("", text).strip()
        yield line, text if re.sub(r"<[^<>]*>", "", text).strip() else ""
    elif block.type != "hr":
        yield _source(block, lines)


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _source(block: SyntaxTreeNode, lines: list[str]) -> tuple[int, str]:
    start, end = block.map or (0, 0)
    return start + 1, "\n".join(line.rstrip() for line in lines[start:end]).strip()
