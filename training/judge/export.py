"""Write the judge's two graphs: python -m training.judge.export

This is a lean pass over the hub's DeBERTa-v3 weights, for one short pair. The stock pass scores every token against
all 512 relative positions; this one takes only those that the pair has.
"""

import math
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from training.export_graph import export

# As in governance.inference.judge.reader, which cannot be imported beside transformers: they need different tokenizers.
FOLDER = Path("governance/inference/judge/trained")
REPOSITORIES = {
    "quick": "cross-encoder/nli-deberta-v3-xsmall",
    "careful": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
}
MAX_TOKENS = 128  # up to here, DeBERTa's position buckets are plain distances
LAYERS = (7, 8, 9, 10, 11)


class States(torch.nn.Module):
    """Word embeddings to one vector: the logits, then the first and the mean state of each upper layer."""

    def __init__(self, repository: str) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(repository, dtype=torch.float32)
        self.heads = self.model.config.num_attention_heads
        self.width = self.model.config.hidden_size

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        deberta = self.model.deberta
        hidden = deberta.embeddings.LayerNorm(embeddings)
        middle = self.model.config.position_buckets
        positions = deberta.encoder.get_rel_embedding()[None, middle - MAX_TOKENS : middle + MAX_TOKENS]
        tokens = embeddings.shape[1]
        reach = torch.arange(MAX_TOKENS - tokens, MAX_TOKENS + tokens)
        steps = torch.arange(tokens)
        distances = (steps[:, None] - steps[None, :] + tokens).expand(self.heads, tokens, tokens)
        states = []
        for number, layer in enumerate(deberta.encoder.layer):
            context = self._attend(layer.attention.self, hidden, positions, reach, distances)
            hidden = layer.attention.output(context, hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
            if number in LAYERS:
                states += [hidden[:, 0], hidden.mean(1)]
        return torch.cat([self.model.classifier(self.model.pooler(hidden)), *states], 1)

    def _attend(
        self,
        attention: torch.nn.Module,
        hidden: torch.Tensor,
        positions: torch.Tensor,
        reach: torch.Tensor,
        distances: torch.Tensor,
    ) -> torch.Tensor:
        query = self._split(attention.query_proj(hidden))
        key = self._split(attention.key_proj(hidden))
        value = self._split(attention.value_proj(hidden))
        position_keys = self._split(attention.key_proj(positions)).index_select(1, reach)
        position_queries = self._split(attention.query_proj(positions)).index_select(1, reach)
        scores = query @ key.transpose(1, 2)
        scores = scores + (query @ position_keys.transpose(1, 2)).gather(2, distances)
        scores = scores + (key @ position_queries.transpose(1, 2)).gather(2, distances.transpose(1, 2)).transpose(1, 2)
        weights = torch.softmax(scores / math.sqrt(3 * self.width / self.heads), dim=2)
        return (weights @ value).transpose(0, 1).reshape(1, -1, self.width)

    def _split(self, states: torch.Tensor) -> torch.Tensor:
        return states.reshape(-1, self.heads, self.width // self.heads).transpose(0, 1)


def main() -> None:
    for name, repository in REPOSITORIES.items():
        network = States(repository).eval()
        ids = torch.arange(1000, 1020)[None]
        embeddings = network.model.deberta.embeddings.word_embeddings(ids).detach()
        torch.testing.assert_close(network(embeddings)[:, :3], network.model(ids).logits, atol=1e-3, rtol=0)
        export(network, repository, {"embeddings": embeddings}, ["states"], FOLDER / f"{name}.onnx")


if __name__ == "__main__":
    main()
