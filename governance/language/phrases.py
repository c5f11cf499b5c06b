"""Finding a phrase in a text, so that "npm" is not found in "pnpm"."""

import unicodedata
from collections.abc import Iterable

import regex

from governance.language.words import UNSPACED

_IN_A_WORD = rf"[\w--[_{UNSPACED}]]"
_TYPED_FOR_EACH_OTHER = ("'\u2019\u2018\u02bc`\u00b4", "-\u2010\u2011\u2013")  # apostrophes, hyphens


def any_phrase(phrases: Iterable[str]) -> "regex.Pattern[str]":
    """Whole words, in either case, with any spacing, and however their accents and punctuation are encoded."""
    spellings = "|".join(r"\s+".join(map(_any_encoding, phrase.split())) for phrase in phrases) or "(?!)"
    whole = rf"(?:(?<!{_IN_A_WORD})|(?!{_IN_A_WORD}))(?:{spellings})(?:(?!{_IN_A_WORD})|(?<!{_IN_A_WORD}))"
    return regex.compile(whole, regex.IGNORECASE | regex.V1)


def _any_encoding(word: str) -> str:
    return "".join(map(_any_form, unicodedata.normalize("NFC", word)))


def _any_form(character: str) -> str:
    twins = next((group for group in _TYPED_FOR_EACH_OTHER if character in group), character)
    forms = dict.fromkeys([*twins, unicodedata.normalize("NFD", character)])
    return f"(?:{'|'.join(map(regex.escape, forms))})" if len(forms) > 1 else regex.escape(character)
