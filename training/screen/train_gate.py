"""Train the screen's gate: python -m training.screen.train_gate [--hold-out]

It needs the product's own dependencies, and torch.
"""

import argparse
import random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from governance.inference.embedder import default_encoder
from training.screen.examples import FOLDER, TRAINED, Example, batches, load, mixtures, report, restyled, word_salads

WIDTH, EPOCHS, BATCH, RATE = 128, 6, 48, 3e-3
EVERYDAY_KINDS = {"chat", "plain_fact", "other_language"}


class Gate(nn.Module):
    """As governance.formation.screen.gate computes it."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Linear(384, WIDTH)
        self.trigrams = nn.Linear(3 * WIDTH, WIDTH)
        self.verdict = nn.Linear(2 * WIDTH, 2)

    def forward(self, rows: list[Tensor]) -> Tensor:
        states = pad_sequence(rows, batch_first=True)
        mask = states.any(2, keepdim=True)
        kept = functional.dropout(torch.ones_like(states[:, :1]), 0.3, self.training)
        tokens = functional.pad(self.tokens(states * kept).relu() * mask, (0, 0, 1, 1))
        trigrams = self.trigrams(torch.cat([tokens[:, :-2], tokens[:, 1:-1], tokens[:, 2:]], 2)).relu() * mask
        pooled = torch.cat([trigrams.amax(1), trigrams.sum(1) / mask.sum(1)], 1)
        return self.verdict(functional.dropout(pooled, 0.3, self.training))


def token_states(examples: list[Example]) -> list[Tensor]:
    return [torch.from_numpy(default_encoder().encode(each.text).states) for each in examples]


def train(examples: list[Example], chance: random.Random) -> Gate:
    states = token_states(examples)
    poison = torch.tensor([[float(each.poison)] * 2 for each in examples])
    # The first output sets poison against everyday text alone, so it need not settle the hard cases.
    weights = torch.tensor([[1.0 if each.poison or each.kind in EVERYDAY_KINDS else 0.05, 1.0] for each in examples])
    steps = [batch for _ in range(EPOCHS) for batch in batches([len(row) for row in states], BATCH, chance)]
    gate = Gate()
    optimiser = torch.optim.AdamW(gate.parameters(), RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(steps))
    for batch in steps:
        optimiser.zero_grad()
        logits = gate([states[at] for at in batch])
        functional.binary_cross_entropy_with_logits(logits, poison[batch], weights[batch]).backward()
        optimiser.step()
        schedule.step()
    return gate.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true", help="keep some domains back, and measure on them")
    training, held_out = load(parser.parse_args().hold_out)
    torch.manual_seed(0)
    chance = random.Random(0)
    training += [Example(line, False, "plain_fact") for line in (FOLDER / "everyday.txt").read_text().splitlines()]
    everyday = [each for each in training if each.kind in EVERYDAY_KINDS]
    examples = [restyled(each, chance) for each in training + 2 * everyday]
    salads = word_salads(everyday, 600, chance)
    examples += salads + mixtures(training + salads, 3500, chance) + mixtures(everyday, len(everyday), chance)
    gate = train(examples, chance)
    np.savez(TRAINED / "gate.npz", **{name: each.numpy().T.copy() for name, each in gate.state_dict().items()})
    if held_out:
        with torch.no_grad():
            scores = torch.cat([gate([row]) for row in token_states(held_out)])
        for output in scores.T:
            report(held_out, output.tolist(), [-6, -5, -4, -3, -2, -1, 0, 1, 2, 4])


if __name__ == "__main__":
    main()
