"""The plain spelling of a text, which detectors read, and the way back to the text as it was written."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from governance.redaction.placeholders import MASK

NOT_ASCII = re.compile(r"[^\x00-\x7f]")
LOOK_ALIKES = {"−": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "\u2028": "\n", "\u2029": "\n"}
INVISIBLE = re.compile("[\u034f\u115f\u1160\u20e3\u3164\ufe00-\ufe0f\uffa0]")


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    """One character or none, so that offsets map back simply."""
    category = unicodedata.category(character)
    if category == "Cf" or INVISIBLE.match(character):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cs" or character == MASK:
        return "\ufffd"
    if category == "Pd" and character != "—":  # an em dash parts clauses, not digits
        return "-"
    if category == "No":  # a footnote's number is no part of the number before it
        return " "
    compatible = unicodedata.normalize("NFKC", character)
    return LOOK_ALIKES.get(character, compatible if len(compatible) == 1 else character)


def fold(text: str) -> str:
    """Make digits, spaces, dashes and full-width forms ASCII, and drop invisible characters."""
    return text if text.isascii() else NOT_ASCII.sub(lambda match: _plain(match[0]), text)


def origins(text: str, folded: str) -> Sequence[int]:
    """For each character of the folded text, its offset in the original."""
    if len(text) == len(folded):
        return range(len(text))
    return [offset for offset, character in enumerate(text) if _plain(character)]


def lower(text: str) -> str:
    """Lower case of the same length: the dotted capital I is the one letter that would grow."""
    return text.replace("İ", "i").lower()
