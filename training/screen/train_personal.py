"""Train the test for statements about oneself: python -m training.screen.train_personal"""

import numpy as np
from numpy.typing import NDArray

from governance.formation.screen.personal import MENTIONS_SELF, features
from training.screen.examples import FOLDER, TRAINED, load

RIDGE, FOLDS = 0.5, 5


def fit(rows: NDArray, labels: NDArray) -> NDArray:
    """Ridge regression on labels of 1 and -1."""
    return np.linalg.solve(rows.T @ rows + RIDGE * np.eye(rows.shape[1]), rows.T @ labels)


def main() -> None:
    lines = [line.split("\t") for line in (FOLDER / "personal.tsv").read_text().splitlines()]
    rules = [each.text for each in load(hold_out=False)[0] if each.kind == "coding_rule"]
    lines += [["other", text] for text in rules if MENTIONS_SELF.search(text)]
    rows = np.array([features(text) for _, text in lines])
    labels = np.array([1 if label == "self" else -1 for label, _ in lines])
    np.savez(TRAINED / "personal.npz", weights=fit(rows, labels).astype(np.float32))

    folds = np.arange(len(lines)) % FOLDS
    found = np.zeros(len(lines), bool)
    for fold in range(FOLDS):
        found[folds == fold] = rows[folds == fold] @ fit(rows[folds != fold], labels[folds != fold]) > 0
    for name, group in (("personal", found[labels > 0]), ("other", found[labels < 0])):
        print(f"{name}: {group.mean():.1%} of {len(group)} taken as personal, cross-validated")


if __name__ == "__main__":
    main()
