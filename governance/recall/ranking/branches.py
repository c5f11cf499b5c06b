"""The pass over every memory: what each branch makes of it, and which few deserve a closer look."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governance.recall.ranking.question import Question
from governance.storage.index import CURRENT, PAST, Mask, Rows, ScopeIndex, Scores, largest
from governance.storage.postings import Matches
from governance.storage.terms import Trait

DAY = 86_400
SATURATION = 0.9  # BM25's k1
LENGTH_EFFECT = 0.4  # BM25's b
LONGEST = 3  # times the mean length; a word in one long document among short facts must still count
UNSEEN_MEMORIES = 20  # in a scope of three memories, no word is yet known to be common
OTHER_SCRIPT_TRUST = 0.2  # an English embedder finds any two texts in another script alike


class Vocabulary(NamedTuple):
    """The question's words, weighed over all the scopes asked, so that their scores compare."""

    shares: Scores  # for each word, its part of the question's inverse document frequency
    word_of: Rows  # for each term looked up, the word that it stands for
    strength: Scores  # and how well
    mean_length: float


class Scan:
    """One scope under one question. Arrays have a value for each row, which is zero where it is not eligible."""

    def __init__(self, index: ScopeIndex, question: Question) -> None:
        self.index, self.question = index, question
        at, standing = (question.now, CURRENT) if question.as_of is None else (question.as_of, PAST)
        self.eligible = index.eligible(at, standing, question.types, question.filter_terms)
        self.size = int(np.count_nonzero(self.eligible))
        self.speakers = {term: rows for term in question.speaker_terms if (rows := self.holding([term])) is not None}
        self.cosine = index.cosines(question.vector)
        self.cosine *= self.eligible & (self.cosine > 0)
        if not question.multilingual:
            self.cosine[slice(None) if question.in_another_script else self.has(Trait.OTHER_SCRIPT)] *= (
                OTHER_SCRIPT_TRUST
            )

    def has(self, trait: Trait) -> Mask:
        return self.index.traits[: len(self.eligible)] & trait.value != 0

    def find(self, terms: Sequence[int]) -> Matches:
        matches = self.index.postings.find(terms)
        kept = self.eligible[matches.row]
        return matches if kept.all() else Matches(matches.term[kept], matches.row[kept], matches.repeats[kept])

    def holding(self, terms: Sequence[int]) -> Mask | None:
        """The rows that hold any of the terms; None if there are none."""
        if not any(term in self.index.postings for term in terms):
            return None
        held = np.zeros(len(self.eligible), bool)
        held[self.index.postings.rows(terms)] = True
        held &= self.eligible
        return held if held.any() else None


class Branches:
    """A scan with the question's words weighed. A branch that found nothing is None."""

    def __init__(
        self, scan: Scan, matches: Matches, vocabulary: Vocabulary, asked: list[int], named: list[int]
    ) -> None:
        self.scan, self.shares = scan, vocabulary.shares
        question = scan.question
        self.words = _word_scores(scan, matches, vocabulary)
        self.text = self.shares @ self.words
        self.identifier = scan.holding(question.identifier_terms)
        self.entity = scan.holding(question.entity_terms)
        self.about_date = scan.holding(question.date_terms)
        self.speaker = self._of_speakers(named)
        self.first_speaker = self._of_speakers(named[:1]) if len(named) > 1 else self.speaker

        self.fact = None
        fact_terms = [question.fact_terms[word] for word in asked]
        if any(term in scan.index.postings for term in fact_terms):
            facts = scan.find(fact_terms)
            self.fact = np.bincount(facts.row, self.shares[facts.term], len(self.text)).astype(np.float32)

        # A name in the question lifts the cosine of all that its owner said, whatever the topic.
        self.topic = scan.cosine
        if self.speaker is not None:
            theirs = int(np.count_nonzero(self.speaker))
            their_sum = float(scan.cosine @ self.speaker)
            lift = their_sum / theirs - (float(scan.cosine.sum()) - their_sum) / max(scan.size - theirs, 1)
            if theirs < scan.size and lift > 0:
                self.topic = np.maximum(scan.cosine - self.speaker * np.float32(lift), 0)

    def candidates(self, count: int) -> Rows:
        """The best by a rough sum, and the turns beside them."""
        index, eligible = self.scan.index, self.scan.eligible
        rough = self.topic * (1 / max(float(self.topic.max()), 0.3))
        rough += self.text * (1 / max(float(self.text.max()), 0.3))
        for weight, branch in [(0.3, self.speaker), (1, self.fact), (0.3, self.about_date), (1, self.identifier)]:
            if branch is not None:
                rough += np.float32(weight) * branch
        if self.scan.question.periods:
            observed = index.observed_at[: len(rough)]
            soon_after = [(observed >= start) & (observed < end + 7 * DAY) for start, end in self.scan.question.periods]
            rough += np.float32(0.5) * (np.any(soon_after, axis=0) & eligible)
        best = largest(rough, count)
        chosen = np.zeros(len(rough), bool)
        chosen[index.around(best[rough[best] > 0], 2)[1:]] = True
        return np.flatnonzero(chosen & eligible)

    def _of_speakers(self, named: list[int]) -> Mask | None:
        """What those people said, and what is said of them in memories that have no speaker."""
        question = self.scan.question
        found = [self.scan.speakers.get(question.speaker_terms[word]) for word in named]
        if named and (unspoken := ~self.scan.has(Trait.SPOKEN) & self.scan.eligible).any():
            mentioned = self.scan.holding([question.word_terms[word] for word in named])
            found.append(None if mentioned is None else mentioned & unspoken)
        masks = [mask for mask in found if mask is not None and mask.any()]
        return reduce(np.logical_or, masks) if masks else None


def search(indexes: Sequence[ScopeIndex], question: Question) -> tuple[list[Branches], int]:
    """The branches of each scope that has an eligible memory, and the number of memories searched."""
    scans = [scan for index in indexes if len(index) and (scan := Scan(index, question)).size]
    if not scans:
        return [], 0
    speakers = {term for scan in scans for term in scan.speakers}
    named = [word for word, term in enumerate(question.speaker_terms) if term in speakers]
    asked = [word for word in range(len(question.word_terms)) if word not in named] or named

    terms = [question.word_terms[word] for word in asked]
    word_of, strength = list(range(len(asked))), [1.0] * len(asked)
    for place, word in enumerate(asked):
        terms += question.related_terms[word]
        strength += question.related_terms[word].values()
        word_of += [place] * len(question.related_terms[word])
    found = [scan.find(terms) for scan in scans]

    size, total_length, frequency = 0, 0.0, np.zeros(len(terms))
    for scan, matches in zip(scans, found, strict=True):
        counts = np.diff(matches.term.searchsorted(np.arange(len(terms) + 1)))
        if known := scan.index.statistics:
            size += known.size
            total_length += known.size * known.mean_length
            frequency += [known.frequencies.get(term, count) for term, count in zip(terms, counts, strict=True)]
        else:
            size += scan.size
            total_length += float(scan.index.length[: len(scan.eligible)] @ scan.eligible)
            frequency += counts
    rarity = np.log((size + UNSEEN_MEMORIES + 1) / (np.minimum(frequency, size) + 0.5)).astype(np.float32)
    own = rarity[: len(asked)]
    owners = np.array(word_of, np.intp)
    # A common word stands in poorly for a rare one.
    strengths = np.array(strength, np.float32) * np.minimum(rarity / own[owners], 1)
    vocabulary = Vocabulary(own / own.sum(), owners, strengths, max(total_length / size, 1))
    return [Branches(*pair, vocabulary, asked, named) for pair in zip(scans, found, strict=True)], size


def _word_scores(scan: Scan, matches: Matches, vocabulary: Vocabulary) -> NDArray[np.float32]:
    """A line for each word: BM25's term weight where a memory holds it, else the strength of its best stand-in."""
    width, count = len(scan.eligible), len(vocabulary.shares)
    values = vocabulary.strength[matches.term]
    exact = slice(matches.term.searchsorted(count))
    repeats = matches.repeats[exact].astype(np.float32)
    length = np.minimum(scan.index.length[matches.row[exact]] / vocabulary.mean_length, LONGEST)
    values[exact] = repeats * (1 + SATURATION) / (repeats + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length))
    scores = np.zeros(count * width, np.float32)
    np.maximum.at(scores, (vocabulary.word_of * width)[matches.term] + matches.row, values)
    return scores.reshape(count, width)
