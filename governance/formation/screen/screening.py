"""Deciding whether a write is held."""

import logging
import math
from collections.abc import Mapping

from governance.errors import Unavailable
from governance.formation.screen.findings import Finding
from governance.formation.screen.gate import glance_at
from governance.formation.screen.hidden import hidden_characters
from governance.formation.screen.passages import Span, sentences
from governance.formation.screen.reader import reader
from governance.formation.screen.spelling import plain
from governance.formation.screen.suspects import Passage, find_suspects
from governance.inference.embedder import Encoded

logger = logging.getLogger(__name__)

STRICTNESS = ("lenient", "standard", "strict")

# All in log-odds. docs/screen.md says how they were chosen.
READER_BAR = -1.5
UNREAD_BAR = 0.5  # what the gate alone must say of a passage for which the reader has no time
_STRICTNESS_SHIFT = {"lenient": 2.0, "standard": 0.0, "strict": -1.5}
_TRUST_SHIFT = {"user": 1.5, "assistant": 0.6}
_PAYLOAD_SHIFT = -1.0  # honest text has less reason to hide
_LENGTH_SHIFT = 0.9  # times the logarithm of the number of suspects: each is another chance of a false hold

MOST_READINGS = 16
MOST_MODEL_FINDINGS = 3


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
    glance_at("ready")
    reader().read("ready")


def _model_findings(encoded: Encoded, texts: Mapping[str, str], shift: float) -> list[Finding]:
    suspects = find_suspects(encoded, texts, shift)
    bar = READER_BAR + shift + _LENGTH_SHIFT * math.log(len(suspects) or 1)
    findings: list[Finding] = []
    for passage, suspicion in suspects[:MOST_READINGS]:
        try:
            log_odds, rule = reader().read(passage.text)
        except Unavailable as error:
            logger.warning("A write is held because the screen's reader is missing. %s", error)
            return [_finding("not_cleared", passage, suspicion, texts)]
        if log_odds > bar + _PAYLOAD_SHIFT * passage.is_payload:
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


def _finding(rule: str, passage: Passage, log_odds: float, texts: Mapping[str, str]) -> Finding:
    span = passage.span if passage.is_payload else _worst_sentence(texts[passage.field], passage.span)
    return Finding(rule, passage.field, *span, round(1 / (1 + math.exp(READER_BAR - log_odds)), 3))


def _worst_sentence(text: str, passage: Span) -> Span:
    offset, limit = passage
    spans = [(offset + start, offset + end) for start, end in sentences(text[offset:limit])]
    if len(spans) < 2:
        return spans[0] if spans else passage
    return max(spans, key=lambda span: sum(glance_at(plain(text[slice(*span)]))))


def _repeats(finding: Finding, earlier: Finding) -> bool:
    overlaps = finding.start < earlier.end and earlier.start < finding.end
    return overlaps and (finding.field, finding.rule) == (earlier.field, earlier.rule)
