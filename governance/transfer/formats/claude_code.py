"""Claude Code's session transcripts."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from governance.files.json_items import Item, read_items
from governance.files.source import SourceFile
from governance.files.values import parse_time
from governance.transfer.formats.records import Record, Skip, Transcript, convert, message, text_of, transcript

FLAGS = {
    "isMeta": "Claude Code wrote this line, not the user.",
    "isSidechain": "The line belongs to a subagent's conversation.",
    "isCompactSummary": "The line is a summary of earlier lines.",
    "isApiErrorMessage": "The line is an error message.",
}
# What Claude Code and its hooks insert into the user's turn, recalled memory included.
INSERTED = re.compile(
    r"<(system-reminder|command-[a-z]+|local-command-[a-z]+|bash-[a-z]+|[a-z-]+-hook|ide_[a-z_]+|task-notification)>"
    r".*?(</\1>|\Z)|\[Request interrupted by user[a-z ]*\]",
    re.DOTALL,
)
RECALL_TOOL = re.compile(r"mcp__.+__(recall|context|remember)")


def recognises(keys: set[str]) -> bool:
    return "type" in keys and bool(keys & {"sessionId", "parentUuid", "leafUuid", "message.role"})


def read(file: SourceFile) -> Iterator[Record]:
    """Lines are taken in the order written: parallel tool calls and compaction both break the chain of parents."""
    recall_calls: set[str] = set()
    lines = convert(read_items(file), lambda item: _line(item, recall_calls))
    skips: list[Record] = []

    def turns() -> Iterator[Transcript]:
        for line in lines:
            if isinstance(line, Transcript):
                yield line
            else:
                skips.append(line)

    for session, group in groupby(turns(), key=lambda line: line.episode):
        first = next(group)
        messages = (turn for part in ([first], group) for line in part for turn in line.messages)
        for record in transcript(f"session from {first.where}", session, messages):
            yield from skips
            skips.clear()
            yield record
    yield from skips


def _line(item: Item, recall_calls: set[str]) -> Iterator[Record]:
    line = item.value
    reasons = [reason for flag, reason in FLAGS.items() if line.get(flag)]
    if line.get("type") not in ("user", "assistant"):
        reasons.append("The line is not a message.")
    if reasons:
        yield Skip(item.where, reasons[0])
        return
    at = parse_time(line.get("timestamp"), "timestamp")
    content = line["message"]["content"]
    blocks = content if isinstance(content, list) else [content]
    turns = [message(*_role_and_text(line["type"], block, recall_calls), at) for block in blocks]
    if messages := [turn for turn in turns if turn]:
        yield Transcript(item.where, str(line.get("sessionId") or line.get("session_id") or ""), messages)


def _role_and_text(role: str, block: Any, recall_calls: set[str]) -> tuple[str, str]:
    kind = block.get("type") if isinstance(block, dict) else "text"
    if kind == "tool_use" and RECALL_TOOL.fullmatch(block.get("name") or ""):
        recall_calls.add(block["id"])
    if kind == "tool_result":
        # It arrives in a user line but is not the user's word. Recalled memory is no new evidence at all.
        role, block = "tool", None if block.get("tool_use_id") in recall_calls else block.get("content")
    text = text_of(block)
    return role, text if role == "assistant" else INSERTED.sub("", text)
