"""Text to the words that search matches on, in any script."""

import threading
import unicodedata
from functools import lru_cache

import regex
import Stemmer

LONGEST_LABEL = 24
# What redaction leaves. A label has at most two digits in a row, so that no number can shelter in one.
PLACEHOLDER = rf"\[[A-Z](?:[A-Z_]|[0-9](?![0-9]{{2}})){{0,{LONGEST_LABEL - 1}}}_[0-9a-f]{{4}}\]"
# Korean is spaced, but glues its particles to the word, so pairs of syllables match better there too.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Lengths are bounded because Unicode normalisation is quadratic in a run of combining marks.
_TOKEN = regex.compile(rf"{PLACEHOLDER}|\w{{1,128}}(?:[-./:@'’]\w{{1,128}}){{0,8}}(?:\+\+|#)?")
_SCRIPT_RUN = regex.compile(rf"([{UNSPACED}]+)|([^{UNSPACED}]+)")
_HAN = regex.compile(r"\p{Han}")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_OTHER_LETTER = regex.compile(r"[^\P{L}\p{Latin}]")
_PART = regex.compile(r"[^\W_]+")
_CONTRACTION = regex.compile(r"(?:^\w+n['’]t|['’](?:s|m|d|re|ve|ll))$")
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+|\p{Cf}")
_STEMMED_SCRIPT = regex.compile(
    r"(?P<english>\p{Latin})|(?P<russian>\p{Cyrillic})|(?P<arabic>\p{Arabic})"
    r"|(?P<greek>\p{Greek})|(?P<hindi>\p{Devanagari})"
)
_STEMMERS = {language: Stemmer.Stemmer(language, 0) for language in _STEMMED_SCRIPT.groupindex}
_STEMMER_LOCK = threading.Lock()

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are as at be because been before being below between
    both but by can cannot could did do does doing done down during each few for from further had has have having he
    her here hers herself him himself his how i if in into is it its itself just me might more most must my myself no
    nor not of off on once only or other our ours ourselves out over own same shall she should so some such than that
    the their theirs them themselves then there these they this those through to too under until up us very was we
    were what when where which while who whom whose why will with would you your yours yourself yourselves
    а бы был была были было в во вы где да для до его ее если же за и из или их к как какая какие какой когда кто ли
    мне мой моя мы на не но о он она они от по с со то ты у что это я
    أن أنا أين إلى التي الذي على عن في كيف ما ماذا متى مع من هذا هذه هل هو هي
    的 了 是 我 你 他 她 它 在 吗 呢 么 什 和 有 这 那 哪 私 何
    """.split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Folded and stemmed, in order, without stop words. An identifier comes whole, followed by its parts."""
    return [word for token in tokens(text) for word in token_words(token)]


def tokens(text: str) -> list[str]:
    """The text's words and identifiers as they were written."""
    return _TOKEN.findall(text)


def is_in_another_script(text: str) -> bool:
    """Whether over a third of its letters are not Latin."""
    return not text.isascii() and 2 * len(_OTHER_LETTER.findall(text)) > len(_LATIN_LETTER.findall(text))


def fold(token: str) -> str:
    """One spelling for forms that differ only by case, width or accents."""
    decomposed = unicodedata.normalize("NFKD", token).casefold()
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed))


@lru_cache(maxsize=20_000)
def token_words(token: str) -> tuple[str, ...]:
    if token.startswith("["):
        return (token.lower(),)
    found: list[str] = []
    for unspaced, spaced in _SCRIPT_RUN.findall(fold(token)):
        found += _pairs(unspaced) if unspaced else _spaced_words(spaced)
    return tuple(found)


def _pairs(run: str) -> list[str]:
    """A Han character is often a word by itself, so it is kept beside the pairs."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    return pairs + [character for character in _HAN.findall(run) if character not in STOP_WORDS]


def _spaced_words(run: str) -> list[str]:
    whole = _CONTRACTION.sub("", run).strip("-./:@'’_")
    parts = _PART.findall(whole)
    stems = [_stem(part) for part in parts if part not in STOP_WORDS]
    return stems if not parts or parts == [whole] else [whole, *stems]


def _stem(word: str) -> str:
    script = _STEMMED_SCRIPT.match(word)
    if not script or any(character.isdigit() for character in word):
        return word
    with _STEMMER_LOCK:
        return _STEMMERS[str(script.lastgroup)].stemWord(word)
