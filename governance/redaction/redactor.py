"""Applies a tenant's rules to text and to nested metadata."""

import hmac
import re
from collections.abc import Iterator
from typing import Any

from governance.errors import TooLarge
from governance.redaction.folding import fold, origins
from governance.redaction.placeholders import MASK, Mark, Redacted, Span, mask_placeholders, merge, placeholder_for
from governance.redaction.rules import Rules, compile_pattern

DEEPEST_METADATA = 64
MOST_PASSES = 4
UNMASKED = re.compile(f"[^{MASK}]+")


class Redactor:
    """Holds nothing that changes, so one instance serves every thread."""

    def __init__(self, rules: Rules, key: bytes) -> None:
        # Every command imports this package, and few redact: the detectors are compiled on first use.
        from governance.redaction import canonical, detectors

        self._canonical = canonical.canonical
        self._spellings = canonical.spellings
        self._detect = detectors.detect
        self._key = key
        self._kinds = rules.kinds
        self._patterns = [compile_pattern(label, regex) for label, regex in rules.patterns]
        self._allowed_values = {form for value in rules.allowed_values for form in canonical.spellings(value)}
        domains = [domain.strip().lower().lstrip("*@.") for domain in rules.allowed_domains]
        self._allowed_endings = tuple(mark + domain for domain in domains for mark in "@.")

    def text(self, text: str) -> Redacted:
        return self._redact(text, ())

    def json(self, value: Any) -> tuple[Any, list[Mark]]:
        """Redact keys, strings and numbers. Each mark's offsets are within the string that holds it."""
        marks: list[Mark] = []
        return self._walk(value, (), marks, depth=0), marks

    def digests(self, value: str) -> list[str]:
        """The digests under which a raw value may have been recorded, whatever its kind and spelling."""
        forms = self._spellings(value)
        return sorted({self._digest(form) for form in forms} | {mark.digest for mark in self.text(value).marks})

    def _digest(self, canonical_value: str) -> str:
        return hmac.digest(self._key, canonical_value.encode(), "sha256").hex()

    def _redact(self, text: str, keys: tuple[str, ...]) -> Redacted:
        """A removal changes what stands next to what, so the result is read again until nothing more is found."""
        redacted = Redacted(text, [])
        for _ in range(MOST_PASSES):
            folded = fold(redacted.text)
            spans = merge(self._find(mask_placeholders(folded), keys))
            if not spans:
                break
            redacted = self._replace(redacted, folded, spans)
        return redacted

    def _replace(self, earlier: Redacted, folded: str, spans: list[Span]) -> Redacted:
        offsets = origins(earlier.text, folded)
        removals = [(mark.start, mark.end, mark.kind, mark.digest) for mark in earlier.marks] + [
            (offsets[start], offsets[end - 1] + 1, kind, self._digest(self._canonical(kind, folded[start:end])))
            for start, end, kind in spans
        ]
        pieces, marks = [], []
        read = written = 0
        for start, end, kind, digest in sorted(removals):
            placeholder = placeholder_for(kind, digest)
            pieces += [earlier.text[read:start], placeholder]
            written += start - read + len(placeholder)
            read = end
            marks.append(Mark(kind, placeholder, digest, written - len(placeholder), written))
        return Redacted("".join(pieces) + earlier.text[read:], marks)

    def _find(self, text: str, keys: tuple[str, ...]) -> Iterator[Span]:
        spans = [
            Span(match.start(), match.end(), kind)
            for kind, pattern in self._patterns
            for match in pattern.finditer(text)
        ] + self._detect(text, self._kinds, keys)
        for span in spans:
            if not self._is_allowed(span.kind, text[span.start : span.end]):
                for part in UNMASKED.finditer(text, span.start, span.end):
                    yield Span(*part.span(), span.kind)

    def _is_allowed(self, kind: str, value: str) -> bool:
        if not self._allowed_values and not self._allowed_endings:
            return False
        form = self._canonical(kind, value)
        return form in self._allowed_values or (kind == "email" and form.endswith(self._allowed_endings))

    def _walk(self, value: Any, keys: tuple[str, ...], marks: list[Mark], depth: int) -> Any:
        if depth > DEEPEST_METADATA:
            raise TooLarge(f"Metadata is nested more than {DEEPEST_METADATA} levels deep.")
        if isinstance(value, dict):
            names = self._redact_keys(value, marks)
            # In {"name": "password", "value": ...} the label is a sibling, not a key.
            sibling = value.get("name") or value.get("key") or value.get("label") or value.get("type")
            labels = names | ({"value": self.text(str(sibling)[-200:]).text} if sibling and "value" in value else {})
            return {
                names[key]: self._walk(item, (*keys[-1:], str(labels[key])), marks, depth + 1)
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self._walk(item, keys, marks, depth + 1) for item in value]
        if value is None or isinstance(value, bool):
            return value
        is_whole_float = isinstance(value, float) and value.is_integer()
        redacted = self._redact(str(int(value) if is_whole_float else value), keys)
        marks += redacted.marks
        return redacted.text if redacted.marks else value

    def _redact_keys(self, mapping: dict[Any, Any], marks: list[Mark]) -> dict[Any, Any]:
        """Each key's new name. Two spellings of one value get one placeholder, so later ones are numbered."""
        names = {}
        taken = set(mapping)
        copies: dict[str, int] = {}
        for key in mapping:
            redacted = self.text(str(key))
            marks += redacted.marks
            name = redacted.text if redacted.marks else key
            while redacted.marks and name in taken:
                copies[redacted.text] = copies.get(redacted.text, 1) + 1
                name = f"{redacted.text} ({copies[redacted.text]})"
            taken.add(name)
            names[key] = name
        return names
