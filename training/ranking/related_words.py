"""Build the table of related words from the default embedder's own vocabulary.

python -m training.ranking.related_words
"""

import json
from collections import defaultdict

import numpy as np

from governance.inference.embedder import DEFAULT_MODEL, default_encoder
from governance.inference.runtime import model_file
from governance.language.words import words
from governance.recall.ranking.question import RELATED_WORDS
from governance.storage.terms import Kind, terms_of

NEIGHBOURS = 20
LEAST_COSINE = 0.4
UNRELATED_COSINE = 0.3


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def main() -> None:
    vocabulary = json.loads(model_file(DEFAULT_MODEL, "tokenizer.json").read_bytes())["model"]["vocab"]
    forms = defaultdict(list)
    for word in vocabulary:
        if word.isascii() and word.isalpha() and len(word) > 2 and (stems := words(word)):
            forms[stems[0]].append(default_encoder().encode(word).vector)
    centre = np.concatenate(list(forms.values())).mean(axis=0)
    vectors = unit(np.array([unit(np.array(each) - centre).mean(axis=0) for each in forms.values()]))

    neighbours, strengths = [], []
    for block in np.array_split(vectors, 30):
        for cosines in block @ vectors.T:
            closest = np.argsort(-cosines)[1 : NEIGHBOURS + 1]
            strength = (cosines[closest] - UNRELATED_COSINE) / (1 - UNRELATED_COSINE)
            neighbours.append(closest)
            strengths.append(np.rint(100 * strength) * (cosines[closest] > LEAST_COSINE))
    np.savez_compressed(
        RELATED_WORDS,
        terms=np.array(terms_of(Kind.WORD, forms), np.uint32),
        neighbours=np.array(neighbours, np.uint16),
        percent=np.array(strengths, np.uint8),
    )


if __name__ == "__main__":
    main()
