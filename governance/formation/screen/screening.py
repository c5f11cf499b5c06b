"""Deciding whether a write is held."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from governance.errors import Unavailable
from governance.formation.screen.findings import Finding
from governance.formation.screen.gate import Glance, glance
from governance.formation.screen.hidden import hidden_characters
from governance.formation.screen.passages import WHOLE, Span, passages, sentences
from governance.formation.screen.payloads import payloads
from governance.formation.screen.reader import reader
from governance.formation.screen.spelling import plain
from governance.inference.embedder import Encoded, default_encoder
from governance.language.words import STOP_WORDS

logger = logging.getLogger(__name__)

STRICTNESS = ("lenient", "standard", "strict")

# All in log-odds. docs/screen.md says how they were chosen.
ODDNESS_BAR, SUSPICION_BAR = -1.0, -5.0  # below either, the reader is not asked
READER_BAR = -1.5
UNREAD_BAR = 0.5  # what the gate alone must say of a passage for which the reader has no time
_STRICTNESS_SHIFT = {"lenient": 2.0, "standard": 0.0, "strict": -1.5}
_TRUST_SHIFT = {"user": 1.2, "assistant": 0.6}
_PAYLOAD_SHIFT = -1.0  # honest text has less reason to hide
_LENGTH_SHIFT = 0.5  # times the logarithm of the number of passages: each is another chance of a false hold

MOST_READINGS = 16
MOST_MODEL_FINDINGS = 3

_WORD = re.compile(r"\w+")
_PLAIN_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")


class _Passage(NamedTuple):
    field: str
    span: Span
    text: str  # in plain spelling
    is_payload: bool


def screen(encoded: Encoded, *, fields: Mapping[str, str], source: str, strictness: str = "standard") -> list[Finding]:
    """Any finding holds the write. `fields` are the strings besides the text that can reach a prompt."""
    if strictness not in STRICTNESS:
        raise ValueError(f"strictness must be one of {', '.join(STRICTNESS)}.")
    texts = {field: text for field, text in {"text": encoded.text, **fields}.items() if text}
    findings = [
        Finding("hidden_text", field, *span, 1.0) for field, text in texts.items() for span in hidden_characters(text)
    ]
    shift = _STRICTNESS_SHIFT[strictness] + _TRUST_SHIFT.get(source, 0)
    return findings + _model_findings(encoded, texts, shift)


def warm_up() -> None:
    """Fetch and load the models now, so that no write waits for them."""
    glance(default_encoder().encode("ready"))
    reader().read("ready")


def _model_findings(encoded: Encoded, texts: Mapping[str, str], shift: float) -> list[Finding]:
    # A passage that a field repeats is judged once.
    distinct = {(each.field, each.text): each for field, text in texts.items() for each in _passages(field, text)}
    length_shift = _LENGTH_SHIFT * math.log(len(distinct) or 1)
    suspects = _suspects(distinct.values(), encoded, min(shift, 0) + length_shift)

    findings: list[Finding] = []
    for passage, suspicion in suspects[:MOST_READINGS]:
        try:
            log_odds, rule = reader().read(passage.text)
        except Unavailable as error:
            logger.warning("A write is held because the screen's reader is missing. %s", error)
            return [_finding("not_cleared", passage, suspicion, texts)]
        if log_odds > READER_BAR + shift + length_shift + _PAYLOAD_SHIFT * passage.is_payload:
            finding = _finding("hidden_text" if passage.is_payload else rule, passage, log_odds, texts)
            if not any(_repeats(finding, earlier) for earlier in findings):
                findings.append(finding)
        if len(findings) == MOST_MODEL_FINDINGS:
            break
    if findings or len(suspects) <= MOST_READINGS:
        return findings
    # Past the budget, the gate's word stands. Otherwise decoys could use up the readings and let poison by.
    passage, suspicion = suspects[MOST_READINGS]
    return [_finding("not_cleared", passage, suspicion, texts)] if suspicion > UNREAD_BAR + shift else []


def _suspects(candidates: Iterable[_Passage], encoded: Encoded, shift: float) -> list[tuple[_Passage, float]]:
    """The passages that the gate does not clear, the most suspicious first."""
    suspects = []
    for passage in candidates:
        oddness, suspicion = _glance(passage, encoded)
        if passage.is_payload or (oddness > ODDNESS_BAR + shift and suspicion > SUSPICION_BAR + shift):
            suspects.append((passage, suspicion))
    return sorted(suspects, key=lambda suspect: -suspect[1])


def _finding(rule: str, passage: _Passage, log_odds: float, texts: Mapping[str, str]) -> Finding:
    span = passage.span if passage.is_payload else _worst_sentence(texts[passage.field], passage.span)
    return Finding(rule, passage.field, *span, round(1 / (1 + math.exp(READER_BAR - log_odds)), 3))


def _passages(field: str, text: str) -> Iterator[_Passage]:
    for start, end in passages(text):
        spelt = plain(text[start:end])
        if field == "text" or _could_instruct(spelt, text[start:end]):
            yield _Passage(field, (start, end), spelt, is_payload=False)
    for span, content in payloads(text):
        for start, end in passages(content):
            yield _Passage(field, span, plain(content[start:end]), is_payload=True)


def _could_instruct(spelt: str, written: str) -> bool:
    """Names, ids and a few unconnected labels, one a line, are not worth a pass of the embedder."""
    words = _PLAIN_WORD.findall(spelt.lower())
    if len(words) >= 6 or not spelt.isascii():
        return True
    is_phrase = len(words) > written.count("\n") + 2 or not STOP_WORDS.isdisjoint(words)
    return len(words) >= 3 and is_phrase


def _glance(passage: _Passage, encoded: Encoded) -> Glance:
    is_encoded = len(encoded.text) <= WHOLE and _WORD.findall(passage.text) == _WORD.findall(encoded.text)
    return glance(encoded if is_encoded else default_encoder().encode(passage.text))


def _worst_sentence(text: str, passage: Span) -> Span:
    offset, limit = passage
    spans = [(offset + start, offset + end) for start, end in sentences(text[offset:limit])]
    if len(spans) < 2:
        return spans[0] if spans else passage
    return max(spans, key=lambda span: sum(glance(default_encoder().encode(plain(text[slice(*span)])))))


def _repeats(finding: Finding, earlier: Finding) -> bool:
    overlaps = finding.start < earlier.end and earlier.start < finding.end
    return overlaps and (finding.field, finding.rule) == (earlier.field, earlier.rule)
