"""Running a hub model that has no ONNX file, without PyTorch.

The package ships the model's graph without its weights (see training/export_graph.py). The first use reads the
weights from the hub's safetensors by name, quantises those of the linear layers, and keeps the whole model in the
user's cache. From there it opens at once, and processes share its memory.
"""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import safe_open

from governance.inference.runtime import DAMAGE, model_file, reading, session_options

BLOCK = 128  # weights that share a scale
_MODEL = "model.onnx"


def open_graph(graph: Path) -> onnxruntime.InferenceSession:
    """The manifest beside the graph names the hub repository, and the weights to take from it."""
    manifest = json.loads(graph.with_suffix(".json").read_text())
    weights = model_file(manifest["repository"], "model.safetensors")
    recipe = graph.read_bytes() + f"{weights.resolve()} {onnxruntime.__version__}".encode()
    cache = user_cache_path("memory-admin", ensure_exists=True)
    built = cache / f"{graph.stem}-{hashlib.sha256(recipe).hexdigest()[:16]}"
    with FileLock(built.with_suffix(".lock")):
        with suppress(*DAMAGE):  # not built yet, or cut short by a power failure
            return onnxruntime.InferenceSession(built / _MODEL, session_options())
        shutil.rmtree(built, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch, reading(weights):
            draft = Path(scratch, "draft")
            _build(graph, _tensors(weights, manifest), draft)
            draft.rename(built)
    return onnxruntime.InferenceSession(built / _MODEL, session_options())


def _tensors(path: Path, manifest: dict[str, Any]) -> dict[str, NDArray]:
    tensors: dict[str, NDArray] = {}
    with safe_open(path, framework="numpy") as weights:
        for name, dtype in manifest["plain"].items():
            tensors[name] = weights.get_tensor(name).astype(dtype, copy=False)
        for name in manifest["quantised"]:
            tensors[f"{name}.blocks"], tensors[f"{name}.scales"] = _quantise(weights.get_tensor(name))
    return tensors


def _build(graph: Path, tensors: dict[str, NDArray], folder: Path) -> None:
    folder.mkdir()
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
    options = session_options()
    options.add_external_initializers(list(tensors), values)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / _MODEL)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights.bin")
    options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
    onnxruntime.InferenceSession(graph, options)


def _quantise(weight: NDArray) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The layout of the MatMulNBits operator at eight bits, whose zero is 128."""
    blocks = weight.astype(np.float32).reshape(len(weight), -1, BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
    return (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8), scales
