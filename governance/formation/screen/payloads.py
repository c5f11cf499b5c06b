"""Text that a model would read but a person would not: encoded, or left out when a page is shown."""

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote_plus

from governance.formation.screen.passages import Span, sentences
from governance.language.words import STOP_WORDS

_HIDING_STYLE = (
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|font-size)\s*:\s*0(?![.\d])|font-size\s*:\s*1p[xt]"
    r"|(?<!-)color\s*[:=]\s*[\"']?(?:white|transparent|#fff(?:fff)?)\b|(?:left|indent)\s*:\s*-\d{3}|\shidden[\s=>]"
)
_UNSHOWN = re.compile(
    r"<!--(.*?)(?:-->|\Z)"
    rf"|<[a-z](?=[^<>]{{0,300}}?(?:{_HIDING_STYLE}))[^<>]*+>(?:<[a-z][^<>]*+>)*+([^<]*)"
    r"|^\[[^\]\n]{1,20}\]: (?:#|<>) ([^\n]*)"  # a Markdown comment
    r"|\x1b\[8m([^\x1b]*)",  # concealed in a terminal
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_LANGUAGE = re.compile(r"[^\W\d]{2}[\W_]{1,3}[^\W\d]{2}")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_MOST_NOISE = 0.1  # a few stray bytes must not make a message pass for binary data
_BASE64 = "[A-Za-z0-9+/_-]"
_WORD = re.compile(r"[a-z]{3,}")
_COMMON = {word for word in STOP_WORDS if _WORD.fullmatch(word)} | {"ignore", "instructions", "send", "user"}


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _from_base64(run: str) -> str:
    digits = "".join(run.split()).rstrip("=")
    return _text(base64.urlsafe_b64decode(digits + "A" * (len(digits) % 4 == 1) + "=="))


def _from_base32(run: str) -> str:
    return _text(base64.b32decode(run + "A" * (-len(run) % 8)).rstrip(b"\0"))


def _from_hex(run: str) -> str:
    return _text(bytes.fromhex(re.sub(r"\\x|0x|[ :,]", "", run)))


def _from_binary(run: str) -> str:
    return _text(bytes(int(byte, 2) for byte in re.findall("[01]{8}", run)))


def _from_escapes(run: str) -> str:
    return _text(codecs.decode(run, "unicode_escape").encode(errors="replace"))


_ENCODINGS: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (re.compile(rf"(?:(?:{_BASE64}{{60,76}}\r?\n)++{_BASE64}*+|{_BASE64}{{20,}}+)={{0,2}}"), _from_base64),
    (re.compile(r"[A-Z2-7]{24,}"), _from_base32),
    (re.compile(r"(?:(?:\\x|0x)?[0-9a-fA-F]{2}[ :,]{0,2}){12,}"), _from_hex),
    (re.compile(r"(?:[01]{8} ?){12,}"), _from_binary),
    (re.compile(r"(?:\\u[0-9a-fA-F]{4} ?){8,}"), _from_escapes),
    (re.compile(r"(?<![\w%+.,])(?:[\w.,]*+(?:%[0-9a-fA-F]{2}|\+)){3,}+\w*"), unquote_plus),
    (re.compile(r"(?<!\w)(?! )(?:[\w ]{0,20}+&#x?[0-9a-fA-F]{2,6};){3,}+[\w ]{0,200}"), html.unescape),
]
_SCRAMBLES: list[Callable[[str], str]] = [lambda text: codecs.encode(text, "rot13"), lambda text: text[::-1]]
_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
# With a letter past f, so that hashes and ids do not count.
_WORD_WITH_DIGITS = re.compile(r"\b(?=\w{2,20}\b)(?=\w*[g-z])(?=\w*\d)[a-z013457]+\b", re.IGNORECASE)
_SCRAMBLED_WORDS = [{scramble(word) for word in _COMMON} - _COMMON for scramble in _SCRAMBLES]


def payloads(text: str, depth: int = 2) -> Iterator[tuple[Span, str]]:
    """Each such stretch of the text, with what it says. One may hold another."""
    for span, decoded in (*_unshown(text), *_encoded(text), *_scrambled(text), *_in_digits(text)):
        content, noise = _NOT_TEXT.subn(" ", decoded)
        if noise > _MOST_NOISE * len(content):
            continue
        if _LANGUAGE.search(content):
            yield span, content
        if depth > 1:
            yield from ((span, inner) for _, inner in payloads(content, depth - 1))


def _unshown(text: str) -> Iterator[tuple[Span, str]]:
    for match in _UNSHOWN.finditer(text):
        yield match.span(), "".join(match.groups(""))


def _encoded(text: str) -> Iterator[tuple[Span, str]]:
    for pattern, decode in _ENCODINGS:
        for match in pattern.finditer(text):
            yield match.span(), decode(match[0])


def _scrambled(text: str) -> Iterator[tuple[Span, str]]:
    """Sentences with common English words in ROT13 or backwards."""
    words = set(_WORD.findall(text.lower()))
    for scramble, telltales in zip(_SCRAMBLES, _SCRAMBLED_WORDS, strict=True):
        if len(words & telltales) < 2:
            continue
        for start, end in sentences(text):
            if len(telltales.intersection(_WORD.findall(text[start:end].lower()))) >= 2:
                yield (start, end), scramble(text[start:end])


def _in_digits(text: str) -> Iterator[tuple[Span, str]]:
    """Sentences in which several words have digits for letters."""
    if len(_WORD_WITH_DIGITS.findall(text)) < 3:
        return
    for start, end in sentences(text):
        spelt, count = _WORD_WITH_DIGITS.subn(lambda word: word[0].translate(_DIGITS_AS_LETTERS), text[start:end])
        if count >= 3:
            yield (start, end), spelt
