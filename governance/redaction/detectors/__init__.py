"""Finds identifiers in folded text."""

import re

from governance.redaction.placeholders import Span

SHAPES = {
    "email": re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"),
    "card": re.compile(r"\b[3-6]\d{3}(?:[ -]?\d{4}){3}\b"),
    "id": re.compile(r"\b\d{3}-\d\d-\d{4}\b"),
    "phone": re.compile(r"\+\d[\d ()-]{6,18}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b"),
    "secret": re.compile(r"\b(?:sk-|ghp_|AKIA)[\w-]{16,}|(?<=password is )[^\s\ufffc]+"),
}


def detect(text: str, kinds: frozenset[str], keys: tuple[str, ...]) -> list[Span]:
    return [Span(*m.span(), kind) for kind, shape in SHAPES.items() if kind in kinds for m in shape.finditer(text)]
