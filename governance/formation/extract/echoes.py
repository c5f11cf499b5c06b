"""An agent that repeats what it was told adds no evidence. Left alone, one memory would breed copies of itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from governance.formation.extract.records import Reason
from governance.inference.embedder import Vector, default_encoder
from governance.language.words import words

LIKELY_ORIGINS = 3
LATEST_WITH_A_WORD = 200
# Words with which an agent says that it remembers, rather than what it remembers.
_FRAMING = frozenset(
    words(
        "remember recall memory memories mentioned told said noted note notes know understand got according based "
        "earlier previously before last time user yes sure okay ok right course see records saved keep mind still"
    )
)


class Echoes:
    def __init__(self, recalled: Iterable[str] = ()) -> None:
        self._known: list[tuple[str, set[str], Reason]] = []
        self._with_word: defaultdict[str, list[int]] = defaultdict(list)
        self._vectors: dict[int, Vector] = {}
        for text in recalled:
            self.add(text, Reason.RECALLED)

    def add(self, text: str, reason: Reason) -> None:
        terms = set(words(text))
        for term in terms:
            self._with_word[term].append(len(self._known))
        self._known.append((text, terms, reason))

    def reason_against(self, text: str) -> Reason | None:
        """Set when the text says nothing beyond what is known, in the same words or in others."""
        terms = set(words(text)) - _FRAMING
        shared = Counter(at for term in terms for at in self._with_word.get(term, [])[-LATEST_WITH_A_WORD:])
        origins = [at for at, _ in shared.most_common(LIKELY_ORIGINS)]
        if not origins:
            return None
        new = terms.difference(*(self._known[at][1] for at in origins))
        if any(character.isdigit() for term in new for character in term):
            return None
        for at in origins:
            _, known_terms, reason = self._known[at]
            if reason is Reason.RECALLED and (len(new) <= len(terms) / 4 or self._restates(text, terms, at)):
                return reason
            if len(terms - known_terms) <= len(terms) / 4:
                return reason
        return None

    def _restates(self, text: str, terms: set[str], at: int) -> bool:
        known_text, known_terms, _ = self._known[at]
        if len(known_terms & terms) >= 0.75 * len(known_terms):
            return True
        if at not in self._vectors:
            self._vectors[at] = default_encoder().encode(known_text).vector
        return float(self._vectors[at] @ default_encoder().encode(text).vector) >= 0.6
