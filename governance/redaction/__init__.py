"""Replaces secrets and personal identifiers with typed, keyed placeholders."""

from governance.redaction.placeholders import PLACEHOLDER, Mark, Redacted
from governance.redaction.redactor import Redactor
from governance.redaction.rules import DEFAULT_KINDS, KINDS, Rules, check_pattern

__all__ = ["DEFAULT_KINDS", "KINDS", "PLACEHOLDER", "Mark", "Redacted", "Redactor", "Rules", "check_pattern"]
