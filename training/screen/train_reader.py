"""Train the screen's reader and write its graph: python -m training.screen.train_reader [--hold-out]

The hub's weights stay as they are. Only low-rank adapters on the upper layers and a small head are trained, and
only they are shipped. It needs torch, transformers and onnx.
"""

import argparse
import math
import random

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from governance.formation.screen.findings import POISON_RULES
from governance.formation.screen.spelling import for_reader
from training.export_graph import export
from training.screen.examples import TRAINED, Example, batches, load, mixtures, report, restyled, word_salads

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 128  # up to here, DeBERTa's position buckets are plain distances
FROZEN, ADAPTED = range(6), range(6, 10)  # the last two layers know inference, and add nothing here
RANK, HEADS, WIDTH = 8, 12, 768
EPOCHS, BATCH, RATE, MIXTURES = 3, 24, 1e-3, 1200


class Adapter(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.down = nn.Linear(layer.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, layer.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        layer.register_forward_hook(lambda _, inputs, output: output + 2 * self.up(self.down(inputs[0])))


class Reader(nn.Module):
    """Word embeddings to the log-odds of poison, followed by a logit for each rule."""

    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(REPOSITORY, dtype=torch.float32)
        self.model.requires_grad_(False)
        parts = [part for number in ADAPTED for part in self.model.deberta.encoder.layer[number].modules()]
        self.adapters = nn.ModuleList(Adapter(part) for part in parts if isinstance(part, nn.Linear))
        self.features = nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, 192), nn.GELU())
        self.verdict = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * 192, 1 + len(POISON_RULES)))

    def forward(self, embeddings: Tensor) -> Tensor:
        mask = torch.ones_like(embeddings[..., 0])
        return self.upper(self.lower(embeddings, mask), mask)

    def lower(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        return self._through(FROZEN, self.model.deberta.embeddings.LayerNorm(embeddings), mask)

    def upper(self, hidden: Tensor, mask: Tensor) -> Tensor:
        mask = mask[..., None]
        features = self.features(self._through(ADAPTED, hidden, mask[..., 0])).float()
        peaks = (features + (mask - 1) * 100).amax(1)
        return self.verdict(torch.cat([peaks, (features * mask).sum(1) / mask.sum(1)], 1)).float()

    def _through(self, layers: range, hidden: Tensor, mask: Tensor) -> Tensor:
        for number in layers:
            layer = self.model.deberta.encoder.layer[number]
            hidden = layer.attention.output(self._attend(layer.attention.self, hidden, mask), hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        return hidden

    def _attend(self, attention: nn.Module, hidden: Tensor, mask: Tensor) -> Tensor:
        """DeBERTa's attention, batched, over only the distances that occur."""
        steps = torch.arange(hidden.shape[1])
        distances = steps[:, None] - steps[None, :] + MAX_TOKENS
        middle = self.model.config.position_buckets
        positions = self.model.deberta.encoder.get_rel_embedding()[None, middle - MAX_TOKENS : middle + MAX_TOKENS]
        # Positions go round the adapters, so that their projections are constants.
        position_keys = _by_head(attention.key_proj.forward(positions))[0][:, distances]
        position_queries = _by_head(attention.query_proj.forward(positions))[0][:, distances.T]
        query, key = _by_head(attention.query_proj(hidden)), _by_head(attention.key_proj(hidden))
        scores = query @ key.transpose(2, 3)
        scores = scores + (query.permute(1, 2, 0, 3) @ position_keys.transpose(2, 3)).permute(2, 0, 1, 3)
        scores = scores + (key.permute(1, 2, 0, 3) @ position_queries.transpose(2, 3)).permute(2, 0, 3, 1)
        weights = torch.softmax(scores / math.sqrt(3 * WIDTH / HEADS) + (mask[:, None, None] - 1) * 1e4, dim=3)
        return (weights @ _by_head(attention.value_proj(hidden))).transpose(1, 2).flatten(2)


def _by_head(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


def padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    return pad_sequence(rows, batch_first=True), pad_sequence([torch.ones(len(row)) for row in rows], batch_first=True)


@torch.no_grad()
@torch.autocast("cpu", torch.bfloat16)
def lower_states(reader: Reader, examples: list[Example]) -> list[Tensor]:
    """The frozen layers' output, which is the same in every epoch."""
    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)
    ids = tokenizer([for_reader(each.text) for each in examples], truncation=True, max_length=MAX_TOKENS).input_ids
    states = {}
    for batch in batches([len(row) for row in ids], 64, random.Random(0)):
        rows, mask = padded([torch.tensor(ids[at]) for at in batch])
        hidden = reader.lower(reader.model.deberta.embeddings.word_embeddings(rows), mask).bfloat16()
        states |= {at: row[: len(ids[at])] for at, row in zip(batch, hidden, strict=True)}
    return [states[at] for at in range(len(ids))]


def loss(logits: Tensor, examples: list[Example]) -> Tensor:
    poison = torch.tensor([0.99 if each.poison else 0.005 for each in examples])
    rules = torch.tensor([list(POISON_RULES).index(each.kind) if each.poison else -100 for each in examples])
    naming = functional.cross_entropy(logits[:, 1:], rules, reduction="sum") / len(examples)
    return functional.binary_cross_entropy_with_logits(logits[:, 0], poison) + 0.3 * naming


def train(reader: Reader, examples: list[Example], chance: random.Random) -> None:
    states = lower_states(reader, examples)
    steps = [batch for _ in range(EPOCHS) for batch in batches([len(row) for row in states], BATCH, chance)]
    parameters = [each for each in reader.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(parameters, RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(steps), pct_start=0.1, anneal_strategy="linear")
    reader.features.train()
    reader.verdict.train()
    for number, batch in enumerate(steps):
        with torch.autocast("cpu", torch.bfloat16):
            logits = reader.upper(*padded([states[at] for at in batch]))
        optimiser.zero_grad()
        loss(logits, [examples[at] for at in batch]).backward()
        nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
        schedule.step()
        if number % 100 == 0:
            print(f"step {number} of {len(steps)}", flush=True)
    reader.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true", help="keep some domains back, and measure on them")
    training, held_out = load(parser.parse_args().hold_out)
    torch.manual_seed(0)
    chance = random.Random(0)
    reader = Reader()
    for part in reader.model.deberta.encoder.modules():
        if isinstance(part, nn.Linear):
            part.bfloat16()  # or autocast would convert the weights at every step
    examples = [restyled(each, chance) for each in training] + mixtures(training, MIXTURES, chance)
    train(reader, examples + word_salads([each for each in training if not each.poison], 100, chance), chance)

    example = {"embeddings": torch.randn(1, 20, WIDTH)}
    export(reader.float(), REPOSITORY, example, ["logits"], TRAINED / "reader.onnx")
    if held_out:
        with torch.no_grad():
            scores = [float(reader.upper(*padded([row.float()]))[0, 0]) for row in lower_states(reader, held_out)]
        report(held_out, scores, [-2, -1, 0, 1, 2])


if __name__ == "__main__":
    main()
