"""Export the graph of the tagger that finds people's names, without its weights.

    python -m training.export_names

It needs torch, transformers and onnx, which the product does not.
"""

from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification

from training.export_graph import export

REPOSITORY = "dslim/distilbert-NER"
GRAPH = Path("governance/redaction/detectors/names.onnx")


class PersonProbability(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModelForTokenClassification.from_pretrained(
            REPOSITORY, dtype=torch.float32, attn_implementation="eager"
        )

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        probabilities = self.model(input_ids=ids, attention_mask=mask).logits.softmax(-1)
        labels = self.model.config.label2id
        return probabilities[..., labels["B-PER"]] + probabilities[..., labels["I-PER"]]


if __name__ == "__main__":
    example = torch.arange(1000, 1024).reshape(2, 12)
    export(PersonProbability(), REPOSITORY, {"ids": example, "mask": (example < 1020).long()}, ["person"], GRAPH)
