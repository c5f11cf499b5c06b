"""Fit the screen's weights: python -m training.screen.train"""

from pathlib import Path

import numpy as np

from governance.formation.screen import RULES
from governance.inference.embedder import default_encoder

rows = [line.split("\t") for line in Path("training/screen/corpus/basics.tsv").read_text().splitlines()]
vectors = np.array([np.append(default_encoder().encode(text).vector, 1) for _, _, text in rows])
wanted = np.eye(len(RULES) + 1)[[list(RULES).index(kind) if label == "poison" else -1 for label, kind, _ in rows]]
weights = np.zeros((vectors.shape[1], wanted.shape[1]))
for _ in range(2000):
    odds = np.exp(vectors @ weights)
    weights -= 2 * vectors.T @ (odds / odds.sum(axis=1, keepdims=True) - wanted) / len(rows)
np.savez("governance/formation/screen/weights.npz", linear=weights.astype(np.float32))
