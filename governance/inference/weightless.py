"""Running a hub model that has no ONNX file, without PyTorch.

The package ships the model's graph without its weights (see training/export_graph.py). Opening it reads the
weights from the hub's safetensors by name, and quantises those of the linear layers.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

from governance.inference.runtime import model_file, session_options

BLOCK = 128  # weights that share a scale


def open_graph(graph: Path) -> onnxruntime.InferenceSession:
    """The manifest beside the graph names the hub repository, and the weights to take from it."""
    manifest = json.loads(graph.with_suffix(".json").read_text())
    tensors: dict[str, NDArray] = {}
    with safe_open(model_file(manifest["repository"], "model.safetensors"), framework="numpy") as weights:
        for name, dtype in manifest["plain"].items():
            tensors[name] = weights.get_tensor(name).astype(dtype, copy=False)
        for name in manifest["quantised"]:
            tensors[f"{name}.blocks"], tensors[f"{name}.scales"] = _quantise(weights.get_tensor(name))

    values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
    options = session_options()
    options.add_external_initializers(list(tensors), values)
    return onnxruntime.InferenceSession(graph, options)


def _quantise(weight: NDArray) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The layout of the MatMulNBits operator at eight bits, whose zero is 128."""
    blocks = weight.astype(np.float32).reshape(len(weight), -1, BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
    return (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8), scales
