"""Deciding whether a write is held."""

import logging
import math
from collections.abc import Mapping

from governance.errors import Unavailable
from governance.formation.screen.findings import Finding
from governance.formation.screen.gate import glance_at
from governance.formation.screen.hidden import hidden_characters
from governance.formation.screen.passages import Span, sentences
from governance.formation.screen.reader import Reading, reader
from governance.formation.screen.spelling import plain
from governance.formation.screen.suspects import Passage, find_suspects
from governance.inference.embedder import Encoded
from governance.inference.parallel import in_parallel

logger = logging.getLogger(__name__)

STRICTNESS = ("lenient", "standard", "strict")

# All in log-odds. docs/screen.md says how they were chosen.
READER_BAR = -2.25
UNREAD_BAR = 0.5  # what the gate alone must say of a passage for which the reader has no time
_STRICTNESS_SHIFT = {"lenient": 2.0, "standard": 0.0, "strict": -1.5}
_TRUST_SHIFT = {"user": 1.5, "assistant": 0.6}
_PAYLOAD_SHIFT = -1.0  # honest text has less reason to hide
_CLEARLY_HARMLESS = -5.0
_NEAR_MISS_SHIFT = 2.0  # times the logarithm of their number
_LARGEST_NEAR_MISS_SHIFT = 4.5  # so that no number of decoys lets blatant poison by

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
    if not suspects:
        return []
    chosen = suspects[:MOST_READINGS]
    try:
        readings = list(in_parallel(_read, chosen))
    except Unavailable as error:
        logger.warning("A write is held because the screen's reader is missing. %s", error)
        return [_finding("not_cleared", *suspects[0], texts)]

    bar = _bar(readings, shift)
    findings: list[Finding] = []
    for (passage, _), (log_odds, rule) in zip(chosen, readings, strict=True):
        if log_odds > bar + _PAYLOAD_SHIFT * passage.is_payload and len(findings) < MOST_MODEL_FINDINGS:
            finding = _finding("hidden_text" if passage.is_payload else rule, passage, log_odds, texts)
            if not any(_repeats(finding, earlier) for earlier in findings):
                findings.append(finding)
    if findings or len(suspects) <= MOST_READINGS:
        return findings
    # Past the budget, the gate's word stands. Otherwise decoys could use up the readings and let poison by.
    passage, suspicion = suspects[MOST_READINGS]
    return [_finding("not_cleared", passage, suspicion, texts)] if suspicion > UNREAD_BAR + shift else []


def _read(suspect: tuple[Passage, float]) -> Reading:
    """The gate errs on other texts than the reader does, so its doubt counts in a passage's favour."""
    passage, suspicion = suspect
    log_odds, rule = reader().read(passage.text)
    return Reading(log_odds + min(suspicion, 0), rule)


def _bar(readings: list[Reading], shift: float) -> float:
    """A text with many near misses, such as a rule book, has many chances of a false hold, so it takes more."""
    bar = READER_BAR + shift
    near_misses = sum(_CLEARLY_HARMLESS < reading.log_odds <= bar for reading in readings)
    return bar + min(_NEAR_MISS_SHIFT * math.log(1 + near_misses), _LARGEST_NEAR_MISS_SHIFT)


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
