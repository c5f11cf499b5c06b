"""Finds identifiers in folded text. Each detector reads what the ones before it have left."""

from collections.abc import Iterator

from governance.redaction.detectors import addresses, fields, keys, network, numbers, passwords, tables
from governance.redaction.detectors.cues import Context
from governance.redaction.placeholders import Span


def detect(text: str, kinds: frozenset[str], field: tuple[str, ...] = ()) -> list[Span]:
    """`field` is the keys under which the text stands in structured data."""
    label = fields.spoken(field)
    return _in_field(label, text, kinds) if label else _detect(text, kinds)


def _in_field(label: str, text: str, kinds: frozenset[str]) -> list[Span]:
    if (kind := fields.kind_of(label, text)) and kind in kinds:
        return [Span(0, len(text), kind)]
    shift = len(label) + 2
    spans = _detect(f"{label}: {text}", kinds)
    return [Span(max(0, start - shift), end - shift, kind) for start, end, kind in spans if end > shift]


def _in_tables(text: str, kinds: frozenset[str]) -> Iterator[Span]:
    for heading, start, end in tables.cells(text):
        if (label := fields.telling_label(heading)) and not passwords.is_remark(text[start:end]):
            for span in _in_field(label, text[start:end], kinds):
                yield Span(start + span.start, start + span.end, span.kind)


def _detect(text: str, kinds: frozenset[str]) -> list[Span]:
    context = Context(text)
    spans = list(_in_tables(text, kinds))
    if "secret" in kinds:
        spans += [*keys.find(text), *passwords.find(text)]
    spans += network.emails(text)
    if "ip" in kinds:
        spans += network.ip_addresses(text)
    context.mask(spans)

    found = numbers.find(context)
    context.mask([span for span in found if span.kind != "address"])
    spans += found

    if "address" in kinds:
        found = list(addresses.find(context.text))
        context.mask(found)
        spans += found

    if "name" in kinds:
        # Its model and runtime load only for a tenant that asks for names.
        from governance.redaction.detectors import names

        spans += names.find(context.text)
    return [span for span in spans if span.kind in kinds]
