"""How the wording of two texts lines up: what the heads see beside the models' states."""

from itertools import combinations

import numpy as np
import regex
from numpy.typing import NDArray

from governance.inference.judge.statement import Statement, overlap, read

_CUES = [
    regex.compile(rf"\b(?:{pattern})\b", regex.I)
    for pattern in (
        r"not|no|never|none|nobody|nothing|without|cannot|\w+n['’]t",
        r"now|no longer|any ?more|instead|moved|switched|changed|replaced|stopped|quit|left|cancell?ed",
        r"used to|previously|formerly|until|before|last (?:year|month|week)|(?:in|from|between) (?:19|20)\d\d",
        r"was|were|had|did|went",
        r"also|too|another|again|as well|second",
        r"only|always|every|all|favou?rite",
    )
]


def alignment(first: str, second: str, cosine: float) -> NDArray[np.float32]:
    earlier, later = read(first), read(second)
    features = [cosine, overlap(earlier.vocabulary, later.vocabulary), _disorder(earlier, later)]
    features.append(bool(earlier.subject) and earlier.subject == later.subject)
    features.append(np.log((1 + len(later.words)) / (1 + len(earlier.words))))
    features += _differences(earlier.vocabulary - later.vocabulary, later.vocabulary - earlier.vocabulary)
    features += _differences(earlier.names - later.vocabulary, later.names - earlier.vocabulary)
    features += _differences(
        frozenset(earlier.subject) - later.vocabulary, frozenset(later.subject) - earlier.vocabulary
    )
    features += _differences(earlier.numbers - later.numbers, later.numbers - earlier.numbers)
    features += _differences(earlier.calendar - later.calendar, later.calendar - earlier.calendar)
    for cue in _CUES:
        in_first, in_second = bool(cue.search(first)), bool(cue.search(second))
        features += [in_first and not in_second, in_second and not in_first, in_first and in_second]
    return np.array(features, dtype=np.float32)


def _differences(dropped: frozenset[str], added: frozenset[str]) -> list[float]:
    return [
        np.log1p(min(len(dropped), 6)),
        np.log1p(min(len(added), 6)),
        bool(dropped and added),
        not dropped and not added,
    ]


def _disorder(first: Statement, second: Statement) -> float:
    """The share of pairs of common words that changed places."""
    places = [second.words.index(word) for word in dict.fromkeys(first.words) if word in second.words]
    swaps = [one > other for one, other in combinations(places, 2)]
    return sum(swaps) / max(1, len(swaps))
