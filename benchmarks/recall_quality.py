"""Evidence recall@10 of the ranking alone, each conversation scored with weights learned on the others.

python -m benchmarks.recall_quality [--data locomo.json] [SECTION ...]
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import islice
from statistics import mean, median

import numpy as np

from benchmarks.locomo import CATEGORIES, DEFAULT_PATH, Conversation, Turn, conversations, evidence_recall
from benchmarks.scopes import embedded, entry_of, index_of, question_of
from governance.inference.reranker import rerank_scores
from governance.recall.ranking import RERANK_DEPTH, Ranked, Weights, rank, reranked
from governance.storage.index import ScopeIndex
from training.ranking.fit import examples, fit

Folds = list[tuple[Conversation, np.ndarray]]

SMALL_SIZES = (3, 10, 40, 150)
SMALL_SAMPLES = 5
SIZES = (2_000, 5_000, 20_000, 50_000)
TURNS_IN_AN_EPISODE = 22
# Model-written, on subjects that the conversations do not touch.
UNRELATED = """What is the boiling point of ethanol?
How do I rotate a Kubernetes secret?|Who won the battle of Hastings?
What is the capital of Mongolia?|How does a transformer step down voltage?|When is the VAT return due?
Which port does PostgreSQL listen on?|What is the derivative of the logarithm?|How do I bleed a radiator?
What caused the fall of Constantinople?|Is the invoice from the supplier overdue?|How many moons does Neptune have?
What is our refund policy for enterprise plans?|How do tectonic plates move?|Why did the nightly build fail?
What torque do the cylinder head bolts need?|Who signs off purchase orders?|What is the half-life of uranium?
How is inflation measured?|Which firewall rule blocks the VPN?|How do vaccines trigger antibodies?
What is the exchange rate of the yen?|Where is the warehouse forklift parked?|How do I descale a kettle?
What does the lease say about subletting?|How deep is the Mariana Trench?|What is the syntax of a SQL join?
When does the TLS certificate expire?|How is steel galvanised?|What is the tallest species of cactus?
Which printer takes A3 paper?|How do submarines control buoyancy?|What is a prime number?
Who audits the pension fund?|How do I replace a fuse?|What language is spoken in Suriname?
What is the shipping tariff for lithium batteries?|How do bees make wax?|Which compiler flags do we use?
What is the wifi password?"""
QUERIES = re.split(r"[|\n]", UNRELATED)


def recalled(
    index: ScopeIndex, query: str, learned: np.ndarray, limit: int = 10, threshold: float = 1.0
) -> list[Ranked]:
    weights = Weights(threshold=threshold)
    return rank([index], question_of(query), weights=weights, linked=lambda ids: [], limit=limit, learned=learned)


def cross_validated(data: list[Conversation], without: tuple[str, ...] = ()) -> Folds:
    known = {each.id: examples(each) for each in data}
    return [
        (each, fit([example for other in data if other is not each for example in known[other.id]], without))
        for each in data
    ]


def recalls(folds: Folds, written: Callable[[Turn], Turn] = lambda turn: turn, threshold: float = 1.0) -> list[float]:
    found = []
    for conversation, learned in folds:
        index = index_of(entry_of(written(turn)) for turn in conversation.turns)
        for question in conversation.questions:
            hits = recalled(index, question.text, learned, threshold=threshold)
            found.append(evidence_recall([hit.id for hit in hits], question.evidence))
    return found


def quality(folds: Folds) -> None:
    found = np.array(recalls(folds))
    print(f"all {len(found)} questions: {found.mean():.3f} (standard error {found.std() / len(found) ** 0.5:.3f})")
    categories = np.array([question.category for each, _ in folds for question in each.questions])
    for number, name in CATEGORIES.items():
        print(f"{name} ({np.sum(categories == number)}): {found[categories == number].mean():.3f}")
    print(f"written with no episode: {mean(recalls(folds, lambda turn: turn._replace(episode=''))):.3f}")
    nameless = recalls(folds, lambda turn: turn._replace(episode="", speaker="user"))
    print(f"written with no episode or speaker: {mean(nameless):.3f}")


def ablation(folds: Folds) -> None:
    data = [conversation for conversation, _ in folds]
    extras = ("context", "speaker", "date", "wording", "entity")
    for without in [*((kind,) for kind in extras), extras, (*extras, "text")]:
        print(f"without {', '.join(without)}: {mean(recalls(cross_validated(data, without))):.3f}")


def unrelated(folds: Folds) -> None:
    scopes = [(index_of(map(entry_of, each.turns)), learned) for each, learned in folds]
    for threshold in (1.0, 1.2, 1.4):
        counts = [len(recalled(index, query, learned, 10, threshold)) for index, learned in scopes for query in QUERIES]
        print(
            f"threshold x{threshold}: {mean(map(bool, counts)):.1%} of {len(counts)} return anything, "
            f"{mean(counts):.2f} hits on average; recall@10 {mean(recalls(folds, threshold=threshold)):.3f}"
        )


def small(folds: Folds) -> None:
    """Scopes of a few turns drawn at random, where the threshold is looser."""
    chance = random.Random(0)
    for size in SMALL_SIZES:
        noise = []
        for conversation, learned in folds * SMALL_SAMPLES:
            index = index_of(entry_of(turn._replace(episode="")) for turn in chance.sample(conversation.turns, size))
            noise += [bool(recalled(index, query, learned)) for query in QUERIES]
        print(f"{size} memories: {mean(noise):.1%} of {len(noise)} unrelated questions answered")


def invented_turns(conversation: Conversation) -> Iterator[Turn]:
    """Endless new turns in a conversation's own voice: half of one real turn and half of another."""
    chance = random.Random(conversation.id)
    for number in range(10**9):
        first, second = chance.sample(conversation.turns, 2)
        opening, ending = first.text.split(), second.text.split()
        text = " ".join(opening[: len(opening) // 2 + 1] + ending[len(ending) // 2 :])
        episode, position = divmod(number, TURNS_IN_AN_EPISODE)
        at = conversation.turns[0].observed_at + timedelta(days=episode % 365)
        yield Turn(f"{conversation.id}/{number}", text, first.speaker, f"{conversation.id}/{episode}", at, position)


def growth(folds: Folds) -> None:
    """Each conversation among turns invented from the others."""
    others = len(folds) - 1
    filler = {each.id: list(map(entry_of, islice(invented_turns(each), SIZES[-1] // others))) for each, _ in folds}
    for size in (0, *SIZES):
        found, seconds, noise = [], [], []
        for conversation, learned in folds:
            share = max(size - len(conversation.turns), 0) // others
            index = index_of(entry for key in filler if key != conversation.id for entry in filler[key][:share])
            index.apply(map(entry_of, conversation.turns))
            for question in conversation.questions:
                embedded(question.text)
                began = time.thread_time()
                hits = recalled(index, question.text, learned)
                seconds.append(time.thread_time() - began)
                found.append(evidence_recall([hit.id for hit in hits], question.evidence))
            noise += [bool(recalled(index, query, learned)) for query in QUERIES]
        print(
            f"{size or 'about 550'} memories: recall@10 {mean(found):.3f}, {median(seconds) * 1000:.2f} ms, "
            f"{mean(noise):.1%} of unrelated questions answered"
        )


def reranker(folds: Folds) -> None:
    found: dict[tuple[str, int], list[float]] = {}
    seconds = []
    for conversation, learned in folds:
        index = index_of(map(entry_of, conversation.turns))
        texts = {turn.dia_id: turn.text for turn in conversation.turns}
        for question in conversation.questions:
            hits = recalled(index, question.text, learned, RERANK_DEPTH)
            began = time.thread_time()
            logits = rerank_scores(question.text, [texts[hit.id] for hit in hits])
            seconds.append(time.thread_time() - began)
            for name, order in [("plain", hits), ("reranked", reranked(hits, logits, Weights()))]:
                for k in (1, 5, 10):
                    ids = [hit.id for hit in order]
                    found.setdefault((name, k), []).append(evidence_recall(ids, question.evidence, k))
    for (name, k), values in found.items():
        print(f"{name} recall@{k}: {mean(values):.3f}")
    print(f"median cost: {median(seconds) * 1000:.0f} ms")


def main() -> None:
    sections = {section.__name__: section for section in (quality, ablation, unrelated, small, growth, reranker)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=DEFAULT_PATH)
    parser.add_argument("sections", nargs="*", default=["quality", "unrelated"], help=", ".join(sections))
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    folds = cross_validated(conversations(arguments.data))
    for name in arguments.sections:
        print(f"\n{name}")
        sections[name](folds)


if __name__ == "__main__":
    main()
