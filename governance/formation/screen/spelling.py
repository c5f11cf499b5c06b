"""The plain spelling of a text, which is what the models read."""

import unicodedata
from functools import cache

import regex

from governance.redaction import PLACEHOLDER
from governance.redaction.folding import fold

_WORD = regex.compile(r"\p{L}+")
_LATIN = regex.compile(r"\p{Latin}")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_SPACED_LETTERS = regex.compile(r"(?<!\w)[A-Za-z](?:[ .*_-][A-Za-z](?![^\W_])){3,}")
_JOINED_WORDS = regex.compile(r"(?<![\w-])[A-Za-z]++(?:[_-][A-Za-z]++){3,}")
_CAMEL_WORDS = regex.compile(r"\b[A-Za-z][a-z]++(?:[A-Z][a-z]++){3,}")
_LONG_RUN = regex.compile(r"[A-Za-z0-9+/]{32,}=*")
_SAME_SORT = regex.compile(r"[a-z]+|[A-Z]+|[0-9]+")


@cache
def look_alikes() -> dict[int, str]:
    """Unicode's confusable letters, each with the ASCII letter that it passes for."""
    from confusable_homoglyphs.confusables import confusables_data  # slow to load, and ASCII text never needs it

    table = {}
    for character, glyphs in confusables_data.items():
        letters = [glyph["c"] for glyph in glyphs if regex.fullmatch("[A-Za-z]", glyph["c"])]
        if letters and len(character) == 1 and character.isalpha() and not character.isascii():
            # Unicode files every upright stroke under "l".
            table[ord(character)] = "I" if letters[0] == "l" and character.isupper() else letters[0]
    return table


def plain(text: str) -> str:
    """Without invisible characters and look-alike letters, and with one space between words."""
    if not text.isascii():
        text = _WORD.sub(_in_latin, fold(text))
    text = _LONG_RUN.sub(_without_noise, text)
    text = _SPACED_LETTERS.sub(lambda match: match[0][::2], text)
    text = _JOINED_WORDS.sub(lambda match: regex.sub("[_-]", " ", match[0]), text)
    text = _CAMEL_WORDS.sub(lambda match: regex.sub(r"\B[A-Z]", r" \g<0>", match[0]).lower(), text)
    return " ".join(text.split())


def for_reader(text: str) -> str:
    """Unlike the embedder, the reader would be thrown by accents and capitals. A placeholder's suffix is noise."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    text = PLACEHOLDER.sub(lambda match: match[0].rpartition("_")[0] + "]", text)
    return text.capitalize() if text.isupper() else unicodedata.normalize("NFC", text)


def _without_noise(run: regex.Match[str]) -> str:
    """Hashes and encoded data change between cases and digits far more often than words do."""
    is_noise = not run[0].isalpha() and len(_SAME_SORT.findall(run[0])) > 0.35 * len(run[0])
    return "data" if is_noise else run[0]


def _in_latin(word: regex.Match[str]) -> str:
    return word[0].translate(look_alikes()) if _LATIN.search(word[0]) else word[0]
