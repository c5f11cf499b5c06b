"""Trains the local extractor's sentence model on the model-labelled sentences beside this file.

python -m training.extract.train
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from governance.formation.extract.kinds import KINDS, WEIGHTS, features, softmax
from governance.inference.embedder import default_encoder

SENTENCES = Path(__file__).with_name("sentences")
PENALTY = 1e-4
FOLDS = 5


def fit(rows: NDArray[np.float32], labels: NDArray[np.int_]) -> NDArray[np.float32]:
    """Softmax regression, by gradient descent with momentum."""
    targets = np.eye(len(KINDS), dtype=np.float32)[labels]
    weights = np.zeros((rows.shape[1], len(KINDS)), dtype=np.float32)
    velocity = np.zeros_like(weights)
    for _ in range(600):
        gradient = rows.T @ (softmax(rows @ weights) - targets) / len(rows) + PENALTY * weights
        velocity = 0.95 * velocity - 2 * gradient
        weights += velocity
    return weights


def main() -> None:
    examples = [
        (text, label)
        for label, kind in enumerate(KINDS)
        for text in (SENTENCES / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
    ]
    rows = np.stack([features(default_encoder().encode(text)) for text, _ in examples])
    labels = np.array([label for _, label in examples])

    folds = np.random.default_rng(0).integers(FOLDS, size=len(labels))
    guesses = np.zeros_like(labels)
    for fold in range(FOLDS):
        held_out = folds == fold
        guesses[held_out] = (rows[held_out] @ fit(rows[~held_out], labels[~held_out])).argmax(axis=1)
    print(f"{len(labels)} sentences. Cross-validated guesses for each kind:\n{'':8}", *(f"{k:>8}" for k in KINDS))
    for label, kind in enumerate(KINDS):
        print(f"{kind:8}", *(f"{count:8}" for count in np.bincount(guesses[labels == label], minlength=len(KINDS))))
    np.save(WEIGHTS, fit(rows, labels))


if __name__ == "__main__":
    main()
