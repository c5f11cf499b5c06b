"""People's names, found by a small local tagger and by the words that introduce them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from governance.inference.runtime import load_tokenizer
from governance.inference.weightless import open_graph
from governance.redaction.detectors.password_words import ORDINARY
from governance.redaction.placeholders import MASK, Span

REPOSITORY = "dslim/distilbert-NER"
WINDOW = 200  # word pieces in one pass
LONGEST_WORD = 40
LIKELY = 0.5

WORD = re.compile(rf"{MASK}+|(?:\w|[\u0300-\u036f])+|\S")
BETWEEN_PARTS = re.compile(r" {1,2}|[-']|\. ?| [A-Z]\.? | (?:van|von|de|da|del|di|bin|al)(?: der| la)? ")
TITLES = ("Mr", "Mrs", "Ms", "Mx", "Dr", "Prof", "Herr", "Frau", "Mme", "Sr", "Sra")
PROPER = r"[^\W\d_a-z][^\W\d_]+(?:[-'][^\W\d_]{2,})?"
INTRODUCED = re.compile(
    rf"""\b(?:(?:{"|".join(TITLES)})\.?|(?i:my[ ](?:first[ ]|last[ ]|full[ ])?name[ ]is
        |ich[ ]hei(?:ß|ss)e|mein[ ]name[ ]ist|je[ ]m'appelle|me[ ]llamo|mi[ ]chiamo|meu[ ]nome[ ]é|меня[ ]зовут))
        [ ](?P<name>(?:{PROPER}|(?<=name[ ]is[ ])[a-z]{{2,20}})(?:[ ](?:[A-Z]\.?[ ])?{PROPER}){{0,2}})""",
    re.VERBOSE,
)


class Tagger:
    def __init__(self) -> None:
        self._tokenizer = load_tokenizer(REPOSITORY)
        self._session = open_graph(Path(__file__).with_suffix(".onnx"))
        self._opening, self._closing = self._tokenizer.encode("", padding=None).ids

    def person_scores(self, words: list[str]) -> list[float]:
        """For each word, the probability that it is part of a person's name."""
        ids: list[int] = []
        first_pieces = []
        for word in words:
            first_pieces.append(len(ids))
            ids += self._pieces(word) or self._pieces("-")
        scores = np.concatenate([self._run(ids[at : at + WINDOW]) for at in range(0, len(ids), WINDOW)])
        return scores[first_pieces].tolist()

    def _pieces(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False, padding=None, truncation=None).ids

    def _run(self, ids: list[int]) -> np.ndarray:
        row = np.array([[self._opening, *ids, self._closing]], dtype=np.int64)
        return self._session.run(None, {"ids": row, "mask": np.ones_like(row)})[0][0, 1:-1]


@cache
def tagger() -> Tagger:
    return Tagger()


def find(text: str) -> Iterator[Span]:
    for match in INTRODUCED.finditer(text):
        if match["name"] not in ORDINARY:
            yield Span(*match.span("name"), "name")
    if text == text.lower():  # the tagger goes by capitals
        return
    words = list(WORD.finditer(text))
    scores = tagger().person_scores([word[0][:LONGEST_WORD] if MASK not in word[0] else "someone" for word in words])
    names = {word[0] for word, score in zip(words, scores, strict=True) if score >= LIKELY and _may_be_name(word[0])}
    span = None
    for word, score in zip(words, scores, strict=True):
        # A name that was recognised once is removed wherever it stands.
        if word[0] not in names or (len(word[0]) < 3 and score < LIKELY):
            continue
        if span and BETWEEN_PARTS.fullmatch(text, span.end, word.start()) and not _ends_sentence(text, span.end):
            span = span._replace(end=word.end())
            continue
        if span:
            yield span
        span = Span(*word.span(), "name")
    if span:
        yield span


def _may_be_name(word: str) -> bool:
    return word[0].isupper() and word not in TITLES and not re.search(r"[\d_]", word)


def _ends_sentence(text: str, position: int) -> bool:
    """A full stop after an initial does not."""
    return text[position] == "." and text[position - 1].islower()
