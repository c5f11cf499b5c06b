import shutil
from pathlib import Path

import pytest

from governance.errors import Unavailable
from governance.inference import weightless
from governance.inference.embedder import Encoder
from governance.inference.names import DEFAULT_MODEL, REVISIONS
from governance.inference.runtime import model_file

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("damaged", FILES)
def test_a_damaged_download_is_named(damaged, share, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in FILES:
        shutil.copy(model_file(DEFAULT_MODEL, name), tmp_path / name)
    cut(tmp_path / damaged, share)

    with pytest.raises(Unavailable, match=f"{damaged} is damaged"):
        Encoder(str(tmp_path))


def test_a_later_upload_does_not_replace_the_revision_that_we_were_trained_on(tmp_path, monkeypatch):
    cached = tmp_path / f"models--{DEFAULT_MODEL.replace('/', '--')}"
    later, ours = "f" * 40, REVISIONS[DEFAULT_MODEL]
    for name, text in {
        "refs/main": later,
        f"snapshots/{later}/file": "later",
        f"snapshots/{ours}/file": "ours",
    }.items():
        (cached / name).parent.mkdir(parents=True)
        (cached / name).write_text(text)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert model_file(DEFAULT_MODEL, "file").read_text() == "ours"


def test_a_damaged_cached_model_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(weightless, "user_cache_path", lambda *_, **__: tmp_path)
    graph = Path(weightless.__file__).parent / "trained/reranker.onnx"
    weightless.open_graph(graph)
    for name, share in (("weights.bin", 0.5), ("weights.bin", 0), ("model.onnx", 0)):
        (path,) = tmp_path.glob(f"*/{name}")
        whole = path.stat().st_size
        cut(path, share)
        weightless.open_graph(graph)
        assert path.stat().st_size == whole
