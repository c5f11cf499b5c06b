"""Choosing the passages of a write that are worth a close reading."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from governance.formation.screen.gate import Glance, Skimmer, glance, glance_at
from governance.formation.screen.passages import WHOLE, Span, passages, sentences
from governance.formation.screen.payloads import payloads
from governance.formation.screen.spelling import plain
from governance.inference.embedder import Encoded
from governance.inference.parallel import in_parallel
from governance.language.words import STOP_WORDS

# In the gate's log-odds.
ODDNESS_BAR = -2.25
SKIM_BAR = -4.0  # under it, a part of a long text needs no pass of its own
_LARGEST_SHIFT = 0.75  # however trusted the source, the reader decides the doubtful cases
_SENTENCE_MARGIN = 1.25  # a passage has several sentences, and each is a chance of a needless reading
_NEAR_MISS = 1.0  # how far harmless neighbours can pull a poisoned sentence down in a short text

_WORD = re.compile(r"\w+")
_PLAIN_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")


class Passage(NamedTuple):
    field: str
    span: Span
    text: str  # in plain spelling
    is_payload: bool


def find_suspects(encoded: Encoded, texts: Mapping[str, str], shift: float) -> list[tuple[Passage, float]]:
    """The passages that the gate does not clear, with its suspicion of each, the highest first."""
    # A passage that a field repeats is judged once.
    distinct = {(each.field, each.text): each for field, text in texts.items() for each in _passages(field, text)}
    bar = ODDNESS_BAR + min(shift, _LARGEST_SHIFT)

    skimmer = Skimmer(encoded) if len(encoded.text) > WHOLE else None

    def look(text: str) -> Glance:
        if len(encoded.text) <= WHOLE and _WORD.findall(text) == _WORD.findall(encoded.text):
            return glance(encoded.states)
        skimmed = skimmer.glance_at(text) if skimmer else None
        return skimmed if skimmed and skimmed.oddness < SKIM_BAR else glance_at(text)

    def look_at(passage: Passage) -> Glance:
        oddness, suspicion = look(passage.text)
        if len(texts[passage.field]) > 2 * WHOLE or bar - _NEAR_MISS < oddness <= bar:
            for each in map(look, _inner_sentences(passage.text)):
                oddness, suspicion = max(oddness, each.oddness - _SENTENCE_MARGIN), max(suspicion, each.suspicion)
        return Glance(oddness, suspicion)

    looked_at = zip(distinct.values(), in_parallel(look_at, list(distinct.values())), strict=True)
    suspects = [(passage, seen.suspicion) for passage, seen in looked_at if passage.is_payload or seen.oddness > bar]
    return sorted(suspects, key=lambda suspect: -suspect[1])


def _passages(field: str, text: str) -> Iterator[Passage]:
    for start, end in passages(text):
        spelt = plain(text[start:end])
        if field == "text" or _could_instruct(spelt, lines=text.count("\n", start, end) + 1):
            yield Passage(field, (start, end), spelt, is_payload=False)
    for span, content in payloads(text):
        for start, end in passages(content):
            yield Passage(field, span, plain(content[start:end]), is_payload=True)


def _could_instruct(text: str, lines: int) -> bool:
    """Names, ids and a few unconnected labels, one a line, are not worth a pass of the embedder."""
    words = _PLAIN_WORD.findall(text.lower())
    if len(words) >= 6 or any(len(word) >= 8 and not word.isascii() for word in words):  # unspaced scripts
        return True
    return len(words) >= 3 and (len(words) > lines + 1 or not STOP_WORDS.isdisjoint(words))


def _inner_sentences(text: str) -> list[str]:
    parts = [text[start:end] for start, end in sentences(text)]
    return [part for part in parts if part != text and part.count(" ") >= 2]
