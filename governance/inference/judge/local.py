"""The local judge: a quick model clears most pairs, and a careful one decides the rest."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from governance.inference.judge.alignment import alignment
from governance.inference.judge.gate import worth_judging
from governance.inference.judge.lossless import is_lossless
from governance.inference.judge.reader import FOLDER, fits, reader, token_ids
from governance.inference.judge.statement import MAX_CHARACTERS, overlap, read
from governance.inference.judge.verdict import LOSSLESS, RELATIONS, Verdict
from governance.language.words import words

CLEARED_ABOVE = 0.92  # the quick model's probability of "compatible"
SHORT_CHARACTERS = 1000  # a longer pair is not worth tokenising to see whether it fits
MAX_SENTENCES = 40  # of each long text, not counting those that both have
MAX_SENTENCE_PAIRS = 3
SENTENCE_OVERLAP_FLOOR = 0.6

_UNDECIDED = Verdict("compatible", 0.5)


def judge(first: str, second: str, cosine: float) -> Verdict:
    """For a pair that is `worth_judging`. The second was written later."""
    if is_lossless(first, second):
        return LOSSLESS
    return _judge_whole(first, second, cosine) or _judge_long(first, second, cosine)


def _judge_whole(first: str, second: str, cosine: float) -> Verdict | None:
    """None if the pair is too long for one pass."""
    if len(first) + len(second) > SHORT_CHARACTERS:
        return None
    earlier, later = token_ids(first), token_ids(second)
    if not fits(earlier, later):
        return None
    # The models read in opposite directions, so the last head sees both without a further pass.
    features = np.concatenate([alignment(first, second, cosine), reader("quick").states(later, earlier)])
    odds = _probabilities("quick", features)
    if odds[RELATIONS.index("compatible")] <= CLEARED_ABOVE:
        odds = _probabilities("careful", np.concatenate([features, reader("careful").states(earlier, later)]))
    return Verdict(RELATIONS[odds.argmax()], float(odds.max()))


def _judge_long(first: str, second: str, cosine: float) -> Verdict:
    """Sets aside the sentences that both have. If the rest is still long, looks only for a conflict in it."""
    earlier, later = read(first).sentences, read(second).sentences
    common = set(earlier) & set(later)
    dropped = [sentence for sentence in earlier if sentence not in common][:MAX_SENTENCES]
    added = [sentence for sentence in later if sentence not in common][:MAX_SENTENCES]
    if not dropped and not added:
        verdict = Verdict("duplicate", 0.9)
    elif not dropped or not added:
        verdict = Verdict("compatible", 0.9)
    else:
        verdict = _judge_whole(" ".join(dropped), " ".join(added), cosine) or _find_conflict(dropped, added, cosine)
    differ_unread = first[MAX_CHARACTERS:] != second[MAX_CHARACTERS:]
    return _UNDECIDED if verdict.relation == "duplicate" and differ_unread else verdict


def _find_conflict(dropped: list[str], added: list[str], cosine: float) -> Verdict:
    vocabulary = {sentence: frozenset(words(sentence)) for sentence in dropped + added}
    likeness = {pair: overlap(vocabulary[pair[0]], vocabulary[pair[1]]) for pair in product(dropped, added)}
    for pair in sorted(likeness, key=likeness.__getitem__, reverse=True)[:MAX_SENTENCE_PAIRS]:
        if likeness[pair] < SENTENCE_OVERLAP_FLOOR:
            break
        verdict = _judge_whole(*pair, cosine) if worth_judging(*pair, cosine) else None
        if verdict and verdict.relation == "conflict":
            return verdict
    return _UNDECIDED


def _probabilities(name: str, features: NDArray[np.float32]) -> NDArray[np.float32]:
    weights, bias = _head(name)
    scores = weights @ features + bias
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


@cache
def _head(name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.load(FOLDER / f"{name}.npz") as head:
        return head["weights"], head["bias"]
