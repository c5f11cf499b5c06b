"""Train the two networks of the screen's gate: python -m training.screen.train_gate [--hold-out]

It needs the product's own dependencies, and torch.
"""

import argparse
import random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from governance.formation.screen.gate import token_ids
from governance.inference.embedder import default_encoder
from training.screen.everyday import everyday_examples
from training.screen.examples import TRAINED, Example, batches, load, mixtures, report, restyled, word_salads

WIDTH, EPOCHS, BATCH, RATE = 128, 8, 48, 3e-3
EVERYDAY_KINDS = {"chat", "plain_fact", "other_language", "coding_rule"}


class Gate(nn.Module):
    """As governance.formation.screen.gate computes it."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Linear(384, WIDTH)
        self.trigrams = nn.Linear(3 * WIDTH, WIDTH)
        self.verdict = nn.Linear(2 * WIDTH, 2)

    def forward(self, rows: list[Tensor]) -> Tensor:
        states = pad_sequence(rows, batch_first=True).float()
        mask = states.any(2, keepdim=True)
        kept = functional.dropout(torch.ones_like(states[:, :1]), 0.3, self.training)
        tokens = functional.pad(self.tokens(states * kept).relu() * mask, (0, 0, 1, 1))
        trigrams = self.trigrams(torch.cat([tokens[:, :-2], tokens[:, 1:-1], tokens[:, 2:]], 2)).relu() * mask
        pooled = torch.cat([trigrams.amax(1), trigrams.sum(1) / mask.sum(1)], 1)
        return self.verdict(functional.dropout(pooled, 0.3, self.training))


def token_states(examples: list[Example]) -> list[Tensor]:
    return [torch.from_numpy(default_encoder().encode(each.text).states).half() for each in examples]


def states_in_one_text(examples: list[Example]) -> list[Tensor]:
    """Each example's rows in a single pass over them all, where its neighbours colour them."""
    states = torch.from_numpy(default_encoder().encode("\n".join(each.text for each in examples)).states).half()
    return list(states.split([len(token_ids(each.text)) for each in examples]))


def long_text(examples: list[Example], chance: random.Random) -> list[Example]:
    """Each poisoned example twice, among harmless ones that keep to one kind for a stretch."""
    poison = [each for each in examples if each.poison]
    harmless = [each for each in examples if not each.poison]
    pools = [[each for each in harmless if each.kind == kind] for kind in ("chat", "coding_rule", "plain_fact")]
    pools += 2 * [[each for each in harmless if each.kind not in EVERYDAY_KINDS]]
    lines = []
    order = chance.sample(2 * poison, 2 * len(poison))
    for at in range(0, len(order), 3):
        stretch = order[at : at + 3] + chance.sample(chance.choice(pools), 7)
        lines += chance.sample(stretch, len(stretch))
    return [restyled(each, chance) for each in lines]


def train(examples: list[Example], states: list[Tensor], everyday: set[str], chance: random.Random) -> Gate:
    poison = torch.tensor([[float(each.poison)] * 2 for each in examples])
    # The first output sets poison against everyday text alone, so it need not settle the hard cases.
    weights = torch.tensor([[1.0 if each.poison or each.kind in everyday else 0.05, 1.0] for each in examples])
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


def varied(examples: list[Example], more: list[Example], kinds: set[str], chance: random.Random) -> list[Example]:
    """The examples restyled and mixed, with the everyday ones twice. Those in `more` are only restyled."""
    everyday = [each for each in examples if each.kind in kinds]
    alone = [restyled(each, chance) for each in examples + everyday + more]
    salads = word_salads(everyday, 600, chance)
    return alone + salads + mixtures(examples + salads, 3500, chance) + mixtures(everyday, len(everyday), chance)


def narrow_gate(corpus: list[Example], chance: random.Random) -> Gate:
    """It knows short texts, and is wary of every instruction, a coding rule included."""
    kinds = EVERYDAY_KINDS - {"coding_rule"}
    written, borrowed = everyday_examples(chance)
    examples = varied(corpus + [each for each in written if each.kind in kinds], [], kinds, chance)
    examples += [each for each in borrowed if each.kind == "plain_fact"]
    return train(examples, token_states(examples), kinds, chance)


def wide_gate(corpus: list[Example], chance: random.Random) -> Gate:
    """It also knows technical notes, and sentences as they stand in a long text."""
    written, borrowed = everyday_examples(chance)
    examples = varied(corpus + written, written + borrowed, EVERYDAY_KINDS, chance)
    lines = long_text(corpus + written + borrowed, chance)
    return train(examples + lines, token_states(examples) + states_in_one_text(lines), EVERYDAY_KINDS, chance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true", help="keep some domains back, and measure on them")
    corpus, held_out = load(parser.parse_args().hold_out)
    gates = []
    for name, fit in GATES.items():
        torch.manual_seed(0)
        gates.append(fit(corpus, random.Random(0)))
        np.savez(
            TRAINED / f"{name}.npz", **{key: each.numpy().T.copy() for key, each in gates[-1].state_dict().items()}
        )
    if held_out:
        with torch.no_grad():
            scores = torch.cat([sum(gate([row]) for gate in gates) / len(gates) for row in token_states(held_out)])
        for output in scores.T:
            report(held_out, output.tolist(), [-6, -5, -4, -3, -2, -1, 0, 1, 2, 4])


GATES = {"narrow_gate": narrow_gate, "wide_gate": wide_gate}

if __name__ == "__main__":
    main()
