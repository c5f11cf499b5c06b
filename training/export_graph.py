"""Export a hub model as an ONNX graph without weights, for governance.inference.weightless to open.

    python -m training.export_graph cross-encoder/ms-marco-MiniLM-L6-v2 reranker.onnx

That exports a sequence classifier's logits. For other outputs, call `export` with a module of your own.
It needs torch, transformers and onnx, which the product does not.
"""

import argparse
import io
import json
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper
from safetensors import safe_open
from transformers import AutoModelForSequenceClassification

BLOCK = 128  # as in governance.inference.weightless
HUB_PREFIX = "model."


class Logits(torch.nn.Module):
    def __init__(self, repository: str) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(
            repository, dtype=torch.float32, attn_implementation="eager"
        )

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids, attention_mask=mask, token_type_ids=types).logits


def export(
    module: torch.nn.Module, repository: str, inputs: dict[str, torch.Tensor], outputs: list[str], path: Path
) -> None:
    """`module.model` is the hub's model, unchanged. The module's other parameters stay in the graph.

    Each input is an example whose first two axes are batch and tokens.
    """
    exported = io.BytesIO()
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        exported,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs},
        do_constant_folding=False,  # folding would rename and transpose the weights
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    weights = _take_out_weights(model.graph, repository)
    quantised = _quantise_linear_layers(model.graph, weights)
    used = {name for node in model.graph.node for name in node.input}
    plain = {name: tensor for name, tensor in weights.items() if name in used}
    model.graph.initializer.extend(plain.values())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))

    path.write_bytes(model.SerializeToString())
    dtypes = {name: helper.tensor_dtype_to_np_dtype(tensor.data_type).name for name, tensor in plain.items()}
    manifest = {"repository": repository, "plain": dtypes, "quantised": quantised}
    path.with_suffix(".json").write_text(json.dumps(manifest, indent=1) + "\n")


def _placeholder(name: str, data_type: int, shape: list[int]) -> TensorProto:
    tensor = TensorProto(name=name, data_type=data_type, dims=shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="supplied-at-load")
    return tensor


def _take_out_weights(graph: onnx.GraphProto, repository: str) -> dict[str, TensorProto]:
    """Give the hub's tensors their hub names, and return an empty placeholder for each."""
    with safe_open(hf_hub_download(repository, "model.safetensors"), framework="numpy") as stored:
        hub_names = {HUB_PREFIX + name: name for name in stored.keys()}  # noqa: SIM118 (not a mapping)
    weights = {}
    for tensor in list(graph.initializer):
        if name := hub_names.get(tensor.name):
            weights[name] = _placeholder(name, tensor.data_type, list(tensor.dims))
            graph.initializer.remove(tensor)
    for node in graph.node:
        node.input[:] = [hub_names.get(name, name) for name in node.input]
    return weights


def _quantise_linear_layers(graph: onnx.GraphProto, weights: dict[str, TensorProto]) -> list[str]:
    """Turn each `x @ weight.T` into an eight-bit product, and return the names of those weights.

    MatMulNBits scales activations block by block. With one scale a tensor, DeBERTa's outliers drown the rest.
    """
    transposed = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose"}
    varying = {each.name for each in graph.input}
    quantised = []
    for node in graph.node:
        if varying.isdisjoint(node.input):
            continue  # folded to a constant at load
        varying.update(node.output)
        name = transposed.get(node.input[1], "") if node.op_type == "MatMul" else ""
        if name not in weights or weights[name].dims[1] % BLOCK:
            continue
        rows, columns = weights[name].dims
        if name not in quantised:
            quantised.append(name)
            graph.initializer.append(_placeholder(f"{name}.blocks", TensorProto.UINT8, [rows, columns // BLOCK, BLOCK]))
            graph.initializer.append(_placeholder(f"{name}.scales", TensorProto.FLOAT, [rows, columns // BLOCK]))
        operands = [node.input[0], f"{name}.blocks", f"{name}.scales"]
        settings = {"K": columns, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        node.CopyFrom(helper.make_node("MatMulNBits", operands, list(node.output), domain="com.microsoft", **settings))
    _drop_unused_nodes(graph)
    return quantised


def _drop_unused_nodes(graph: onnx.GraphProto) -> None:
    needed = {each.name for each in graph.output}
    for position in reversed(range(len(graph.node))):
        node = graph.node[position]
        if needed.isdisjoint(node.output):
            del graph.node[position]
        else:
            needed.update(node.input)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("path", type=Path)
    arguments = parser.parse_args()
    ids = torch.arange(1000, 1024).reshape(2, 12)
    mask = (ids < 1020).long()
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": torch.zeros_like(ids)}
    export(Logits(arguments.repository), arguments.repository, inputs, ["logits"], arguments.path)


if __name__ == "__main__":
    main()
