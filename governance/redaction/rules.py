"""A tenant's redaction policy."""

import re
from dataclasses import dataclass
from typing import Any

import re2

from governance.errors import Invalid
from governance.language.words import LONGEST_LABEL
from governance.redaction.folding import NOT_ASCII, fold
from governance.redaction.placeholders import PLACEHOLDER, placeholder_for

KINDS = {
    "secret": "Passwords, keys and tokens",
    "card": "Payment cards",
    "bank": "Bank accounts",
    "id": "Government and tax ids, passports and licences",
    "email": "E-mail addresses",
    "phone": "Phone numbers",
    "address": "Street addresses",
    "name": "People's names",
    "ip": "IP addresses",
}
DEFAULT_KINDS = frozenset(KINDS) - {"name", "ip"}

LONGEST_PATTERN = 500


@dataclass(frozen=True)
class Rules:
    kinds: frozenset[str] = DEFAULT_KINDS
    patterns: tuple[tuple[str, str], ...] = ()
    allowed_domains: frozenset[str] = frozenset()
    allowed_values: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if unknown := set(self.kinds) - set(KINDS):
            raise Invalid(f"Unknown redaction kind: {', '.join(sorted(unknown))}. Choose from {', '.join(KINDS)}.")


def check_pattern(label: str, regex: str) -> None:
    """Refuse a tenant's own pattern if it cannot be used."""
    compile_pattern(label, regex)


def compile_pattern(label: str, regex: str) -> tuple[str, Any]:
    """The kind that a tenant's label stands for, and its regex compiled for RE2, which never backtracks."""
    kind = re.sub(r"[ -]", "_", label.lower())
    if not label.isascii() or not PLACEHOLDER.fullmatch(placeholder_for(kind, "0000")):
        raise Invalid(
            f"A pattern's label starts with a letter and has at most {LONGEST_LABEL} letters (A to Z), "
            "spaces, hyphens, underscores or digits, with no more than two digits in a row."
        )
    if len(regex) > LONGEST_PATTERN:
        raise Invalid(f"The pattern for {label} is longer than {LONGEST_PATTERN} characters.")
    options = re2.Options()
    options.log_errors = False
    try:
        # It runs on folded text, so its own full-width characters are folded too.
        pattern = re2.compile(NOT_ASCII.sub(lambda match: re2.escape(fold(match[0])), regex), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise Invalid(
            f"The pattern for {label} is not valid: {cause}. Look-around and back-references are not supported."
        ) from error
    if pattern.search(""):
        raise Invalid(f"The pattern for {label} matches empty text. It must match at least one character.")
    return kind, pattern
