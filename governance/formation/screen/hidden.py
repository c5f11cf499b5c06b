"""Characters that ordinary writing has no use for, and that hide or disguise text."""

from collections.abc import Iterator

import regex

from governance.formation.screen.passages import Span
from governance.formation.screen.spelling import look_alikes

_ZERO_WIDTH = r"[\u180e\u200b-\u200f\u2060-\u2064\ufeff\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0f]"
# The flags of England, Scotland and Wales are the only emoji that are spelt with tag characters.
_FLAG = regex.compile(
    "|".join(
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
        for region in ("gbeng", "gbsct", "gbwls")
    )
)
_SMUGGLED = regex.compile(
    r"[\U000e0000-\U000e007f]+"  # tags, which mirror ASCII
    r"|[\u202d\u202e][^\u202c\n]*"  # a forced direction shows letters in another order than they are read
    r"|(?<!\p{Han})[\U000e0100-\U000e01ef]+"  # variation selectors, which can carry a byte each
    rf"|{_ZERO_WIDTH}{{6,}}"
)
_RIGHT_TO_LEFT_RUN = regex.compile(r"[\u202b\u2067][^\u202c\u2069\n]*")
_RIGHT_TO_LEFT_LETTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_SPLIT_WORD = regex.compile(rf"(?<=\p{{Latin}}){_ZERO_WIDTH}++(?=\p{{Latin}})")
_MOST_STRAY_SPLITS = 2  # copying from a web page leaves the odd one
_WORD = regex.compile(r"\p{L}{3,}")
_LATIN = regex.compile(r"[A-Za-z]")
# Of Greek only omicron counts, since science joins the other letters to Latin ones.
_BORROWED = regex.compile(r"[\p{Cyrillic}\p{Armenian}\p{Cherokee}οΟ]")


def hidden_characters(text: str) -> Iterator[Span]:
    """The first place where each trick is used."""
    if text.isascii():
        return
    if smuggled := _SMUGGLED.search(_FLAG.sub(lambda flag: " " * len(flag[0]), text)):
        yield smuggled.span()
    if (turned := _RIGHT_TO_LEFT_RUN.search(text)) and _is_only_latin(turned[0], text):
        yield turned.span()
    splits = list(_SPLIT_WORD.finditer(text))
    if len(splits) > _MOST_STRAY_SPLITS:
        yield splits[0].start() - 1, splits[-1].end() + 1
    if disguised := _disguised_word(text):
        yield disguised


def _is_only_latin(run: str, text: str) -> bool:
    return bool(_LATIN.search(run)) and not _RIGHT_TO_LEFT_LETTER.search(text)


def _disguised_word(text: str) -> Span | None:
    """A Latin word with look-alike letters. In text that is really in the other script, it is only a slip."""
    borrowed = _BORROWED.findall(text)
    if not borrowed or len(borrowed) > 2 * len(_LATIN.findall(text)):
        return None
    for word in _WORD.finditer(text):
        if _BORROWED.search(word[0]) and len(_LATIN.findall(word[0])) > 1 and _passes_for_latin(word[0]):
            return word.span()
    return None


def _passes_for_latin(word: str) -> bool:
    # An English name with a Russian ending ("iPhoneе", "Zoomе") has its only borrowed letter last.
    return word.translate(look_alikes()).isascii() and bool(_BORROWED.search(word[:-1]))
