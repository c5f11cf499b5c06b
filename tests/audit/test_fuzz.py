"""A damaged export or evidence pack is refused, unless the damage changed nothing that it says."""

import json
import zipfile
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from hypothesis import given
from hypothesis import strategies as st

from governance.audit.keys import public_key_pem
from governance.audit.verify_file import verify_file
from governance.compliance.exports import ExportRequest, export_to
from governance.errors import Refusal
from tests.fuzzing import altered_json, damaged, fuzzed
from tests.transfer.samples import zipped


@pytest.fixture
def pack(acme, tmp_path):
    """Its files by name."""
    acme.agent.write("Ana rows")
    export_to(acme.operator, ExportRequest(format="pack"), tmp_path / "pack")
    with zipfile.ZipFile(tmp_path / "pack") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def verified(content, folder):
    (folder / "file").write_bytes(content)
    return verify_file(folder / "file", load_pem_public_key(public_key_pem().encode()))


def events_in(content):
    return [line for line in map(json.loads, content.split(b"\n")[:-1]) if line["type"] == "event"]


@fuzzed(100)
@given(data=st.data())
def test_a_damaged_export(pack, tmp_path, data):
    whole = pack["events.jsonl"]
    content = data.draw(altered_json(list(map(json.loads, whole.splitlines()))))
    assert verified(whole, tmp_path).last

    with suppress(Refusal):
        verified(content, tmp_path)
        assert events_in(content) == events_in(whole)


@fuzzed(60)
@given(data=st.data())
def test_a_damaged_pack(pack, tmp_path, data):
    name = data.draw(st.sampled_from(sorted(pack)))
    changed = data.draw(damaged(pack[name]))

    with suppress(Refusal):
        verified(data.draw(damaged(zipped(pack))), tmp_path)
    with suppress(Refusal):
        verified(zipped(pack | {name: changed}), tmp_path)
        assert changed == pack[name] or json.loads(changed) == json.loads(pack[name])
