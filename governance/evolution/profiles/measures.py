"""What can be measured of one post's style."""

from dataclasses import dataclass
from statistics import mean

import regex

from governance.formation.extract.sentences import sentence_bounds
from governance.language.words import PLACEHOLDER, STOP_WORDS, UNSPACED

# For each: how it reads as a habit, how it reads as something never done, and its sign.
HABITS = {
    "emoji": ("uses emoji", "emoji", r"\p{Emoji_Presentation}|\ufe0f"),
    "hashtags": ("adds hashtags", "hashtags", r"(?<!\S)#\p{L}"),
    "exclamations": ("uses exclamation marks", "exclamation marks", r"[!！]"),
    "lists": ("writes lists", "lists", r"(?m)^(?:[-*•→]|\d{1,2}[.)]) "),
    "links": ("includes links", "links", r"https?://"),
    "dashes": ("sets thoughts off with dashes", "dashes", r"—| [–-] "),
    "capitals": ("stresses words with capitals", "words in capitals", r"(?<![\[_])\b\p{Lu}{5,}\b"),
    "opening_question": ("opens with a question", None, r"\A[^.!?\n。]*+[?？]"),
    "closing_question": ("ends with a question", None, r"[?？](?:\s|\p{So}|\ufe0f|#\w{1,50}){0,30}+\Z"),
    "paragraphs": ("breaks posts into several paragraphs", None, r"\n\n"),
    "lower_case": ("writes all in lower case", None, r"\A(?=\P{Ll}*+\p{Ll})\P{Lu}*+\Z"),
    "first_person": ("writes in the first person", None, r"(?i)\b(?:I|my)\b"),
    "second_person": ("addresses the reader", None, r"(?i)\byour?\b"),
    "figures": ("gives figures", None, r"\b\d"),
}
LONGEST_PHRASE = 5
FORMAL_WORD_LENGTH = 5.2

_SIGNS = {name: regex.compile(sign) for name, (_, _, sign) in HABITS.items()}
_WORD = regex.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+(?:['’-]\w+)?")
_CASUAL = regex.compile(r"(?i)\w['’](?:m|t|re|ve|ll|d)\b|\b(?:it['’]s|that['’]s|lol|gonna|wanna|kinda|tbh|btw|yeah)\b")
_PHRASE_BREAK = regex.compile(rf"{PLACEHOLDER}|https?://\S+|[^\w\s'’#-]|\n")


@dataclass(frozen=True)
class Post:
    id: str
    text: str
    lengths: dict[str, int]
    tone: str
    habits: frozenset[str]
    phrases: frozenset[str]


def measure(post_id: str, text: str, *, is_quotable: bool) -> Post:
    words = _WORD.findall(text) or [""]
    sentences = [span for span in sentence_bounds(text) if _WORD.search(text, *span)]
    habits = frozenset(name for name, sign in _SIGNS.items() if sign.search(text))
    lengths = {"sentence_length": round(len(words) / max(len(sentences), 1)), "post_length": len(words)}
    return Post(post_id, text, lengths, _tone(text, words, habits), habits, _phrases(text if is_quotable else ""))


def _tone(text: str, words: list[str], habits: frozenset[str]) -> str:
    if "exclamations" in habits:
        return "enthusiastic"
    if habits & {"emoji", "lower_case"} or _CASUAL.search(text):
        return "casual"
    return "formal" if mean(map(len, words)) >= FORMAL_WORD_LENGTH else "plain"


def _phrases(text: str) -> frozenset[str]:
    found = set()
    for clause in _PHRASE_BREAK.split(text.lower().replace("’", "'")):
        words = clause.split()
        for length in range(2, LONGEST_PHRASE + 1):
            for start in range(len(words) - length + 1):
                phrase = words[start : start + length]
                # "of the" and "the team" are anybody's, but a short clause of its own can be a signature.
                telling = sum(word not in STOP_WORDS for word in phrase)
                if telling >= 2 or (telling and length == len(words)):
                    found.add(" ".join(phrase))
    return frozenset(found)
