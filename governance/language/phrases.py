"""Finding a phrase in a text, so that "npm" is not found in "pnpm"."""

from collections.abc import Iterable

import regex

from governance.language.words import UNSPACED

_IN_A_WORD = rf"[\w--[_{UNSPACED}]]"


def any_phrase(phrases: Iterable[str]) -> "regex.Pattern[str]":
    """Whole words, in either case and with any spacing."""
    spellings = "|".join(r"\s+".join(map(regex.escape, phrase.split())) for phrase in phrases) or "(?!)"
    whole = rf"(?:(?<!{_IN_A_WORD})|(?!{_IN_A_WORD}))(?:{spellings})(?:(?!{_IN_A_WORD})|(?<!{_IN_A_WORD}))"
    return regex.compile(whole, regex.IGNORECASE | regex.V1)
