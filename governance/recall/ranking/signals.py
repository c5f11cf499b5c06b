"""The closer look at candidates: the signals that the learned weights sum, and how well each matches at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governance.recall.ranking.branches import DAY, Branches
from governance.storage.index import NOWHERE, Rows, Scores, largest
from governance.storage.terms import Trait

# A signal's name begins with the kind of evidence that it counts as. Those listed first are divided by their largest
# value among the candidates of all scopes.
RELATIVE = (
    "vector.cosine",
    "vector.topic",
    "text.words",
    "text.spread",
    "context.near_words",
    "context.rare_words",
    "context.far_words",
    "context.episode",
    "context.episode_best",
    "context.episode_words",
    "context.like_the_best",
)
NAMES = (
    *RELATIVE,
    "context.two_before",
    "context.before",
    "context.after",
    "context.two_after",
    "context.answers_topic",
    "context.answers_words",
    "text.share",
    "text.identifier",
    "entity.shared",
    "fact.share",
    "speaker.named",
    "speaker.named_first",
    "date.said_within",
    "date.said_near",
    "date.about",
    "date.tells_when",
    "date.names_when",
    "entity.answers_name",
    "wording.names",
    "wording.length",
    "wording.states",
    "wording.first_person",
    "wording.narrates",
    "wording.dated",
    "wording.opens",
)
_LINES = {name: line for line, name in enumerate(NAMES)}
_NEIGHBOUR_LINES = slice(_LINES["context.two_before"], _LINES["context.answers_topic"] + 1)

REACH = 4
_NEAR = np.array([0.6, 0.8, 1, 0.6, 0.5], np.float32)[:, None]
_FAR = np.array([0.6, 0.7, 0.8, 0.9, 1, 0.8, 0.7, 0.6, 0.5], np.float32)[:, None]
_LENT = np.array([0.9, 1, 1, 0.9, 0.9], np.float32)[:, None]
_TRAITS = list(Trait)
_TRAIT_BITS = np.array(_TRAITS)[:, None]
OWN_CONTEXT = 0.6  # a memory outside any episode is its own context, or turns would always outrank it
LEAST_TOP = 0.15  # the best of a weak signal stays weak
WORDS_IN_MATCH = 0.3
IDENTIFIER_MATCH = 0.6
EVERY_WORD_MATCH = 0.15
HELD = 0.7  # any word that is really in a memory scores more


class Candidates(NamedTuple):
    branches: Branches
    rows: Rows
    signals: NDArray[np.float32]  # a line for each of NAMES, a column for each row
    match: Scores  # 0 to 1 whatever else is stored: its own, or that of a turn beside it


def examine(chosen: Sequence[tuple[Branches, Rows]], vector_weight: float, text_weight: float) -> list[Candidates]:
    found = [_examine(branches, rows, vector_weight, text_weight) for branches, rows in chosen if len(rows)]
    if found:
        tops = np.hstack([each.signals[: len(RELATIVE)] for each in found]).max(axis=1, initial=LEAST_TOP)
        for each in found:
            each.signals[: len(RELATIVE)] /= tops[:, None]
            each.signals[_NEIGHBOUR_LINES] /= tops[_LINES["vector.topic"]]
    return found


def _examine(branches: Branches, rows: Rows, vector_weight: float, text_weight: float) -> Candidates:
    scan, index, question = branches.scan, branches.scan.index, branches.scan.question
    window = index.around(rows, REACH)
    near = window[REACH - 2 : REACH + 3]
    alone = index.episode[rows] == NOWHERE
    topics, texts = branches.topic[near], branches.text[near]
    topic, text = topics[2], texts[2]
    words = branches.words.take(window, axis=1)
    near_words = (words[:, REACH - 2 : REACH + 3] * _NEAR).max(axis=1)
    rare_shares = branches.shares**2 / (branches.shares @ branches.shares)
    traits = dict(zip(_TRAITS, index.traits[rows] & _TRAIT_BITS != 0, strict=True))
    after_question = index.traits[near[1]] & Trait.ASKS.value != 0
    names = np.log1p(index.names[rows])
    around = np.where(alone, OWN_CONTEXT * topic, topics)

    values = {
        "vector.cosine": scan.cosine[rows],
        "vector.topic": topic,
        "text.words": text,
        "text.share": text,
        "text.spread": branches.shares @ np.sqrt(words[:, REACH]),
        "context.near_words": branches.shares @ near_words,
        "context.rare_words": rare_shares @ near_words,
        "context.far_words": branches.shares @ (words * _FAR).max(axis=1),
        "context.two_before": around[0],
        "context.before": around[1],
        "context.after": around[3],
        "context.two_after": around[4],
        "context.answers_topic": topics[1] * after_question,
        "context.answers_words": texts[1] * after_question,
        "date.tells_when": traits[Trait.TELLS_TIME] & question.asks_when,
        "date.names_when": traits[Trait.DATED] & question.asks_when,
        "entity.answers_name": names * question.asks_name,
        "wording.names": names,
        "wording.length": np.log1p(np.minimum(index.length[rows], 40)) / 3,
        "wording.states": ~traits[Trait.ENDS_ASKING],
        "wording.first_person": traits[Trait.FIRST_PERSON] | alone,
        "wording.narrates": traits[Trait.NARRATES],
        "wording.dated": traits[Trait.DATED],
        "wording.opens": alone | (index.position[rows] == 0),
    }
    values |= _episode_signals(branches, rows, alone, topic, text)
    for name, branch in [
        ("text.identifier", branches.identifier),
        ("entity.shared", branches.entity),
        ("fact.share", branches.fact),
        ("speaker.named", branches.speaker),
        ("speaker.named_first", branches.first_speaker),
        ("date.about", branches.about_date),
    ]:
        if branch is not None:
            values[name] = branch[rows]
    if question.periods:
        starts, ends = np.array(question.periods).T[:, :, None]
        observed = index.observed_at[rows]
        # People tell of a thing in the week after it, more than in the days before.
        distance = np.maximum((observed - ends) / (7 * DAY), (starts - observed) / (2 * DAY)).min(axis=0).clip(0)
        values |= {"date.said_within": distance == 0, "date.said_near": np.exp(-distance)}

    signals = np.zeros((len(NAMES), len(rows)), np.float32)
    for name, value in values.items():
        signals[_LINES[name]] = value

    if branches.fact is not None:
        texts = np.maximum(texts, branches.fact[near])
    # Pairs of characters straddle words, so even a good match holds few of a question's pairs.
    covered = 0.7 * np.sqrt(texts) if question.in_another_script else WORDS_IN_MATCH * texts
    match = ((vector_weight * scan.cosine[near] + text_weight * covered) * _LENT).max(axis=0)
    match += text_weight * IDENTIFIER_MATCH * signals[_LINES["text.identifier"]]
    if len(words):
        match += text_weight * EVERY_WORD_MATCH * (words[:, REACH].min(axis=0) > HELD)
    on_date = np.maximum(signals[_LINES["date.said_within"]], signals[_LINES["date.about"]])
    match += WORDS_IN_MATCH * question.date_share * on_date
    return Candidates(branches, rows, signals, np.minimum(match, 1))


def _episode_signals(
    branches: Branches, rows: Rows, alone: NDArray[np.bool_], topic: Scores, text: Scores
) -> dict[str, NDArray]:
    """From the candidates alone, so a pool fetched from a database gives the same as the whole scope."""
    index = branches.scan.index
    episodes = np.where(alone, -rows, index.episode[rows])
    groups = np.sort(episodes).searchsorted(episodes)
    best_topic, best_text = np.zeros((2, len(rows)), np.float32)
    np.maximum.at(best_topic, groups, topic)
    np.maximum.at(best_text, groups, text)
    both = 2 * topic + text
    vectors = index.vectors[rows].astype(np.float32)
    inverse_norms = index.inverse_norm[rows]
    best = largest(both, 4)
    towards_best = inverse_norms[best] @ vectors[best] / len(best) - inverse_norms @ vectors / len(rows)
    return {
        "context.episode": np.sqrt(np.sqrt(np.bincount(groups, both**4)))[groups],
        "context.episode_best": best_topic[groups],
        "context.episode_words": best_text[groups],
        "context.like_the_best": np.maximum(vectors @ towards_best * inverse_norms, 0),
    }
