"""Who wrote each part of a message: its sender, a third party, the agent's harness, or our own recall."""

import re
from collections.abc import Iterator

from governance.formation.extract.records import Excerpt, Message, Reason, Span

CARD_TAG = "recalled_memories"
ROLE_SOURCES = {"user": "user", "assistant": "assistant", "tool": "tool", "function": "tool"}
SYSTEM_ROLES = ("system", "developer")

_HARNESS_TAGS = (
    r"system|system[-_]\w{1,20}|(?:local-)?command-\w{1,20}|thinking|think|environment_\w{1,20}|ide_\w{1,20}"
)
_OUTSIDE_TAGS = (
    r"documents?|attachment|file|article|e?mail|web\w{0,10}|page|context|quote|blockquote|pasted\w{0,10}"
    r"|(?:tool|function|search)[-_]\w{1,20}|bash-std\w{3}|untrusted\w{0,20}"
)
_WRITINGS = (
    r"e-?mail|message|letter|article|doc|document|page|website|site|post|review|ticket|comment|text|thread|memo|note"
    r"|report|readme|transcript|excerpt|output|reply|response|tweet|newsletter|pdf|sms|dm"
)
_RELAYING = (
    r"wrote|writes|says|said|reads|replied|sent (?:me|us|this)|forward(?:ed|ing)|fwd|past(?:ed|ing)|copied|received"
    r"|found (?:this|online|on)|got this|summari[sz]e|translate|proofread|according to"
    rf"|(?:here['’]s|here is|below is|this is|see|read|check|look at|got|from|this|following)(?: \S{{1,20}}){{0,3}}"
    rf" (?:{_WRITINGS})|(?:{_WRITINGS})(?= from )|^(?:{_WRITINGS})(?=:)(?<!note)"
    r"|escribió|dice|a écrit|schrieb|schreibt|ha scritto|escreveu|пишет|написала?"
)
# Every opening matches even when it is never closed, so no stretch is scanned twice.
_MARKED = re.compile(
    rf"""
      <(?P<card>{CARD_TAG})\b[^<>]{{0,200}}>.*?(?:</{CARD_TAG}>|\Z)
    | <(?P<harness>{_HARNESS_TAGS})>.*?(?:</(?P=harness)>|\Z)
    | <(?P<tag>{_OUTSIDE_TAGS})(?:\s[^<>]{{0,200}})?>(?P<tagged>.*?)(?:</(?P=tag)>|\Z)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_QUOTED = re.compile(
    "|".join(
        [
            r"^(?P<mail>(?:-{2,20} ?(?:forwarded|original) message|begin forwarded message"
            r"|(?:from|subject): [^\n]{1,200}\n(?:to|from|sent|date|subject|cc): ).*)",
            r"^(?P<block>>[^\n]*(?:\n>[^\n]*)*)",
            r"```(?:text|txt|markdown|md|email)\n(?P<fenced>.*?)(?:```|\Z)",
            r"(?P<code>```.*?(?:```|\Z))",
            r'"""(?P<triple>.*?)(?:"""|\Z)',
            rf"(?<!\bI )(?<!\bwe )\b(?:{_RELAYING})\b[^\n:.!?\"“]{{0,60}}[:：](?!//|\d)"
            r"(?!\s*(?:[>\"“«]|```))(?P<rest>.+)",
            r"(?<!\w)[\"“„«「](?P<speech>[^\"“”„«»「」]{1,8000})[\"”“»」]",
        ]
    ),
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_ATTRIBUTION = re.compile(rf"\b(?:{_RELAYING}|told \w+)\b[^\n.!?]{{0,60}}\s*\Z", re.IGNORECASE)
_MAIL = re.compile(r"\be-?mail|\bforwarded\b|\bfwd\b", re.IGNORECASE)
_WEB = re.compile(r"\b(?:web\w*|site|online|blog|https?)\b", re.IGNORECASE)
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?')
_JSON_OPENING = re.compile(r'\{\s*"|\[\s*[{"]')
LONGEST_TITLE_WORDS = 7  # a shorter quotation, which nobody is said to have written, is a title or a term


def passages(message: Message, position: int) -> Iterator[tuple[Excerpt, Reason | None]]:
    """The message in order, each part with its source, and with a reason if it can never be a memory."""
    whole = Excerpt(message, Span(position, 0, len(message.content)), ROLE_SOURCES.get(message.role, "tool"))
    if not whole.is_trusted and f"<{CARD_TAG}" in message.content:
        yield whole, Reason.RECALLED  # our own tool's answer lists the same memories beside the card
        return
    for passage, reason in _split_at_tags(whole):
        if not passage.text:
            continue
        if reason is None and message.role in SYSTEM_ROLES:
            yield passage, Reason.SYSTEM_PROMPT
        elif reason is not None:
            yield passage, reason
        elif _JSON_OPENING.match(passage.text):
            yield from _json_prose(passage)
        elif passage.is_trusted:
            yield from ((part, None) for part in _split_at_quotations(passage) if part.text)
        else:
            yield passage, None


def without_insertions(content: str) -> str:
    """Less the cards and reminders that a harness puts in, which differ between copies of one conversation."""
    return _MARKED.sub(lambda match: match[0] if match["tag"] else "", content).strip()


def _split_at_tags(whole: Excerpt) -> Iterator[tuple[Excerpt, Reason | None]]:
    done = 0
    for match in _MARKED.finditer(whole.text):
        yield whole.part(done, match.start()), None
        if match["tag"] and f"<{CARD_TAG}" not in match["tagged"]:
            yield whole.part(*match.span("tagged"), _outside_source(match["tag"])), None
        else:
            is_recalled = f"<{CARD_TAG}" in match[0].lower()
            yield whole.part(*match.span()), Reason.RECALLED if is_recalled else Reason.SYSTEM_PROMPT
        done = match.end()
    yield whole.part(done, len(whole.text)), None


def _split_at_quotations(passage: Excerpt) -> Iterator[Excerpt]:
    text, done = passage.text, 0
    for match in _QUOTED.finditer(text):
        kind = str(match.lastgroup)
        start, end = match.span(kind)
        lead_in = text[max(done, start - 120) : start]
        if kind == "code" or (kind == "speech" and _is_title(match["speech"], lead_in)):
            continue
        yield passage.part(done, start if kind == "rest" else match.start())
        yield passage.part(start, end, "email" if kind == "mail" else _outside_source(lead_in))
        done = match.end()
    yield passage.part(done, len(text))


def _is_title(quotation: str, lead_in: str) -> bool:
    length = len(quotation.split())
    if quotation.istitle() or length < 3:
        return not quotation.endswith(("。", "！"))
    return length <= LONGEST_TITLE_WORDS and not _ATTRIBUTION.search(lead_in) and quotation[-1] != "."


def _outside_source(description: str) -> str:
    if description.lower().startswith(("tool_", "tool-", "function_", "bash-")):
        return "tool"
    if _MAIL.search(description):
        return "email"
    return "web" if _WEB.search(description) else "document"


def _json_prose(passage: Excerpt) -> Iterator[tuple[Excerpt, Reason | None]]:
    source = "document" if passage.is_trusted else passage.source
    strings = [match for match in _JSON_STRING.finditer(passage.text) if match[1].count(" ") >= 3]
    for match in strings:
        yield passage.part(*match.span(1), source), None
    if not strings:
        yield passage, Reason.CODE_OR_DATA
