"""Whether a word is everyday English. The list of stems comes from training/common_words.py."""

from pathlib import Path

from governance.language.words import token_words

COMMON_WORDS = Path(__file__).with_name("common_words.txt")
_STEMS = frozenset(COMMON_WORDS.read_text().split())


def is_common(word: str) -> bool:
    return _STEMS.issuperset(token_words(word))
