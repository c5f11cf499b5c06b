"""Finding model files, and opening them on ONNX Runtime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as failures
from safetensors import SafetensorError
from tokenizers import Tokenizer

from governance.errors import Unavailable
from governance.inference.names import REVISIONS

if TYPE_CHECKING:  # training scripts run beside an older tokenizers, which lacks it
    from tokenizers import CompiledTokenizer

MODELS_VARIABLE = "MEMORY_ADMIN_MODELS"
DAMAGE = (failures.NoSuchFile, failures.InvalidProtobuf, failures.InvalidArgument, failures.Fail, SafetensorError)


def model_file(repository: str, name: str) -> Path:
    """A file from the folder that the user named, else from the hub, fetched once. A repository may be a folder."""
    folder = os.environ.get(MODELS_VARIABLE, "")
    if folder or Path(repository).is_absolute():
        path = Path(folder, repository, name)
        if not path.is_file():
            raise Unavailable(f"The model file {path} does not exist. Check the model's name and {MODELS_VARIABLE}.")
        return path

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    revision = REVISIONS.get(repository)
    if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    try:
        # This fails at once, whereas a download retries for 23 seconds.
        get_hf_file_metadata(hf_hub_url(repository, name, revision=revision))
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:
        raise Unavailable(
            f"Could not download {name} of {repository} from huggingface.co. "
            f"Check the network, or set {MODELS_VARIABLE} to a folder that holds {repository}/{name}."
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, ValueError) as error:
        raise Unavailable(f"The model file {path.resolve()} is damaged. Delete it, and fetch it again.") from error


def session_options() -> onnxruntime.SessionOptions:
    # Requests already run in parallel, and a pool's idle threads would spin on the cores that they need.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    return options


def load_tokenizer(repository: str) -> "CompiledTokenizer":
    with reading(path := model_file(repository, "tokenizer.json")):
        return Tokenizer.from_file(str(path)).compile()
