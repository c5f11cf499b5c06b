"""The words around a value that say what it is."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from governance.redaction.detectors.vocabulary import CUES, LABEL_FILLERS, LIST_FILLERS, PLACES, WEAK_CUES
from governance.redaction.folding import lower
from governance.redaction.placeholders import MASK, Span

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[A-Z]?[a-z]+(?=[A-Z])|[^\W\d_{UNSPACED}]+")  # also parts camelCase
LONGEST_PHRASE = 3
REACH = 90  # characters from a cue to its value

MEANINGS = {
    phrase: (kind, table is CUES)
    for table in (WEAK_CUES, CUES)
    for kind, phrases in table.items()
    for phrase in phrases
}
OPENERS = {phrase.split()[0] for phrase in MEANINGS}
UNSPACED_CUE = re.compile(
    "|".join(sorted((phrase for phrase in MEANINGS if re.match(f"[{UNSPACED}]", phrase)), key=len, reverse=True))
)
SENTENCE_END = re.compile(r"[a-z]{4}[.!;]\s|\n\s*\n")
PERSONAL = re.compile(
    r"(?:^|[^\w ] ?|'s |\b(?:my|his|her|our|your|their|this|that|the|new|old|direct|best"
    r"|meine|mon|mi|mio|meu|mijn|мой) |\b(?:my|his|her) (?-i:[A-Z]\w+) )$",
    re.IGNORECASE,
)
TRAILING_LABEL = re.compile(r" ?[(-]? ?| (?:is|was|as) (?:my|his|her|our|their|the|your) (?:\w+ )?")


class Cue(NamedTuple):
    start: int
    end: int
    kind: str
    strong: bool


def words(text: str) -> list[str]:
    return [lower(word) for word in WORD.findall(text)]


class Context:
    """A text, with each value masked once a detector has claimed it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def mask(self, spans: list[Span]) -> None:
        if spans:
            characters = list(self.text)
            for start, end, _ in spans:
                characters[start:end] = MASK * (end - start)
            self.text = "".join(characters)

    @cached_property
    def cues(self) -> list[Cue]:
        matches = list(WORD.finditer(self.text))
        lowered = [lower(match[0]) for match in matches]
        cues: list[Cue] = []
        for index, word in enumerate(lowered):
            if word not in OPENERS:
                continue
            for last in reversed(range(index, min(index + LONGEST_PHRASE, len(lowered)))):
                meaning = MEANINGS.get(" ".join(lowered[index : last + 1]))
                start, end = matches[index].start(), matches[last].end()
                if meaning and (not cues or end > cues[-1].end):
                    cues.append(Cue(start, end, *meaning))
                    break
        if not self.text.isascii():
            cues += [Cue(*match.span(), *MEANINGS[match[0]]) for match in UNSPACED_CUE.finditer(self.text)]
        return sorted(cues)

    def label(self, start: int) -> Cue | None:
        """The cue that directly introduces the value at `start`, as in "order no. 123"."""
        for cue in sorted(self._nearest(start), key=lambda cue: not cue.strong):  # "order" before "id"
            gap = self.text[cue.end : start]
            is_direct = LABEL_FILLERS.issuperset(words(gap)) and not re.search(rf"[\d{MASK}]|,(?! $)|\w\w\w\w\. ", gap)
            if is_direct and cue.kind != "number":
                return cue
        return None

    def before(self, start: int) -> Cue | None:
        """The nearest cue that still speaks of the value at `start`. A weak one has to be close."""
        if label := self.label(start):
            return self._sharpen(label, start)
        for cue in self._nearest(start):
            gap = self.text[cue.end : start]
            if MASK in gap and not LIST_FILLERS.issuperset(words(gap.rpartition(MASK)[2])):
                return None
            distance = sum(word not in LABEL_FILLERS for word in words(gap))
            limit = 6 if cue.strong and not SENTENCE_END.search(gap) else 2
            if distance <= limit and lower(self.text[cue.start : cue.end]) not in PLACES:
                return self._sharpen(cue, start)
        return None

    def after(self, end: int) -> Cue | None:
        """A cue that follows its value, as in "555 0134 (mobile)"."""
        index = bisect_right(self.cues, end - 1, key=lambda cue: cue.start)
        for cue in self.cues[index : index + 1]:
            introduces_next = re.match(r" ?[:=#]| \d", self.text[cue.end : cue.end + 2])
            if TRAILING_LABEL.fullmatch(self.text, end, cue.start) and not introduces_next:
                return cue
        return None

    def _nearest(self, start: int) -> list[Cue]:
        index = bisect_right(self.cues, start, key=lambda cue: cue.end)
        return [cue for cue in reversed(self.cues[max(0, index - 2) : index]) if start - cue.end <= REACH]

    def _sharpen(self, cue: Cue, start: int) -> Cue:
        """A bare "number" takes its meaning from the word before it."""
        if cue.kind == "number":
            earlier = self._nearest(start)[-1]
            if earlier != cue and cue.start - earlier.end < 15:
                return earlier
            is_personal = PERSONAL.search(self.text[max(0, cue.start - 20) : cue.start])
            return cue._replace(kind="phone" if is_personal else "other")
        return cue
