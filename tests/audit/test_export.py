import csv
import io
import json
import zipfile

import jsonschema
import pytest
from django.utils import timezone
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema

from governance.access.members import remove_member
from governance.audit import keys
from governance.audit.checker import Tampered
from governance.audit.record import record
from governance.audit.signatures import chain_hash, from_pem
from governance.audit.verify_file import verify_file
from governance.compliance.chain import latest_checkpoint, rotate_signing_key
from governance.compliance.exports import ExportRequest, export_to
from governance.files.spreadsheets import write_csv
from governance.lifecycle.worker import drain
from governance.models import Memory
from tests.cast import ok


@pytest.fixture
def export(history, tmp_path):
    def make(**options):
        path = tmp_path / f"export-{len(list(tmp_path.iterdir()))}"
        export_to(history.operator, ExportRequest(**options), path)
        return path

    return make


def public_key():
    return from_pem(keys.public_key_pem().encode())


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def place(lines, seq):
    return next(at for at, line in enumerate(lines) if (line["type"], line.get("seq")) == ("event", seq))


def edit(lines):
    lines[place(lines, 4)]["actor"] = "system"


def remove(lines):
    del lines[place(lines, 4)]


def reorder(lines):
    at = place(lines, 3)
    lines[at], lines[at + 1] = lines[at + 1], lines[at]


def cut(lines):
    del lines[place(lines, 7) :]


def cut_but_keep_the_trailer(lines):
    del lines[place(lines, 7) : -1]


def cut_the_start(lines):
    del lines[1:3]


def rewrite(lines):
    lines[place(lines, 7)]["actor"] = "system"
    digest = lines[0]["previous_hash"]
    for line in lines:
        if line["type"] == "event":
            digest = line["hash"] = chain_hash(digest, line)


def rewrite_and_drop_checkpoints(lines):
    rewrite(lines)
    lines[:] = [line for line in lines if line["type"] != "checkpoint"]


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (edit, "Event 4 was altered"),
        (remove, "Event 4 is missing"),
        (reorder, "Event 3 is missing or out of order"),
        (cut, "Event 7 is missing"),
        (cut_but_keep_the_trailer, "Event 7 is missing"),
        (cut_the_start, "Event 1 is missing"),
        (rewrite, "was rewritten"),
        (rewrite_and_drop_checkpoints, "was rewritten"),
        (lambda lines: lines.pop(), "trailer is missing"),
        (lambda lines: lines.append(lines[1]), "after the signed trailer"),
        (lambda lines: lines[-1].update(count=1), "trailer"),
        (lambda lines: lines[0].update(first_seq=3), "opening statement"),
    ],
)
def test_tampering_with_an_export_is_named(export, tamper, message):
    path = export()
    lines = read(path)
    path.write_text("".join(json.dumps(line) + "\r\n" for line in lines))
    assert verify_file(path, public_key()).last == lines[-1]["count"] > 10

    tamper(lines)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    with pytest.raises(Tampered, match=message):
        verify_file(path, public_key())


def test_a_repeated_key_cannot_show_a_reader_something_else(export):
    path = export()
    path.write_bytes(path.read_bytes().replace(b'{"action":', b'{"action":"harmless","action":', 1))

    with pytest.raises(Tampered, match="Line 2"):
        verify_file(path, public_key())


def test_an_export_must_reach_a_checkpoint_that_was_kept(history, other, export):
    early, old = latest_checkpoint(history.operator), export()
    history.agent.write("I own a kettle")
    late = latest_checkpoint(history.operator)

    verify_file(export(), public_key(), [early, late])
    with pytest.raises(Tampered, match="cut off"):
        verify_file(old, public_key(), [late])
    with pytest.raises(Tampered, match="not signed for this tenant"):
        verify_file(old, public_key(), [latest_checkpoint(other.operator)])


def test_a_period_holds_only_its_events_and_verifies(history, export):
    since = timezone.now()
    history.agent.write("I own a kettle")
    until = timezone.now()
    history.agent.recall("kettle")

    path = export(since=since, until=until)
    assert [line["action"] for line in read(path) if line["type"] == "event"] == ["memory.written"]
    assert verify_file(path, public_key()).first > 10
    for empty in (export(until="2001-01-01"), export(since="2999-01-01")):
        assert str(verify_file(empty, public_key())) == "OK: no events."


def test_after_a_rotation_both_keys_verify_new_exports_and_only_the_old_one_old_ones(export):
    old_key, before = public_key(), export()
    rotate_signing_key()
    after = export()

    assert verify_file(after, old_key) == verify_file(after, public_key())
    with pytest.raises(Tampered, match="public key"):
        verify_file(before, public_key())


def test_an_evidence_pack_is_signed_as_a_whole(export, tmp_path):
    path = export(format="pack")
    verify_file(path, public_key())
    with zipfile.ZipFile(path) as pack, zipfile.ZipFile(tmp_path / "forged", "w") as forged:
        assert json.loads(pack.read("keys.json"))[0]["role"] == "agent"
        for name in pack.namelist():
            forged.writestr(name, "[]" if name == "keys.json" else pack.read(name))

    with pytest.raises(Tampered, match=r"keys\.json"):
        verify_file(tmp_path / "forged", public_key())


def test_ocsf_events_fit_the_schema(history, export):
    for action in ("session.signed_in", "session.sign_in_failed", "session.signed_out", "case.decided", "case.claimed"):
        record(history.operator, action, history.tenant.id)
    schemas, events = OcsfJsonSchemaEmbedded(get_ocsf_schema("1.8.0")), read(export(format="ocsf"))
    names = {event["class_uid"]: schemas.lookup_class_name_from_uid(event["class_uid"]) for event in events}
    validators = {uid: jsonschema.Draft202012Validator(schemas.get_class_schema(name)) for uid, name in names.items()}

    assert set(names) == {2004, 3002, 3004, 6003}
    for event in events:
        validators[event["class_uid"]].validate(event)
    assert not validators[3004].is_valid(events[0] | {"activity_id": 77})


def test_csv_has_every_event_and_no_memory_text(export):
    text = export(format="csv").read_text()
    rows = list(csv.DictReader(io.StringIO(text)))

    assert [int(row["seq"]) for row in rows] == list(range(1, len(rows) + 1))
    assert len(rows) > 10
    assert "sushi" not in text
    assert "user:ana" not in text


def test_cells_stay_text_in_a_spreadsheet():
    file = io.BytesIO()
    write_csv(file, ["a", "b", "c"], [["=1+1", " @SUM(A1)", -5]])

    assert file.getvalue().splitlines()[1] == b"'=1+1,' @SUM(A1),-5"


def test_an_export_job_is_downloaded_over_rest(history, tmp_path):
    job = ok(history.auditor.post("/audit/exports", {"format": "jsonl"}))
    assert history.auditor.get(f"/audit/exports/{job['id']}").status_code == 409
    drain()

    (tmp_path / "file").write_bytes(b"".join(history.auditor.get(f"/audit/exports/{job['id']}").streaming_content))
    assert verify_file(tmp_path / "file", public_key()).last == ok(history.auditor.get(f"/jobs/{job['id']}"))["events"]


def test_a_spreadsheet_and_a_pack_name_someone_who_has_left(history, export):
    leaver = history.person("reviewer", "leaver")
    record(leaver, "memories.viewed", history.tenant.id)
    remove_member(history.operator, history.member("reviewer", "leaver").id)

    rows = csv.DictReader(io.StringIO(export(format="csv").read_text()))
    assert {row["actor_name"] for row in rows if row["actor"] == leaver.ref} == {"leaver@acme.example"}
    with zipfile.ZipFile(export(format="pack")) as pack:
        assert {"actor": leaver.ref, "name": "leaver@acme.example"} in json.loads(pack.read("actors.json"))


def test_the_page_finds_events_by_name_and_by_what_they_showed(history):
    memory = Memory.objects.get(text="I like sushi")
    auditor = history.console("auditor")

    def actions(**filters):
        return {event.action for event in auditor.get("/audit/", filters).context["rows"]}

    assert actions(target=str(memory.id)[-8:]) == {"memory.written", "recall.answered"}
    assert actions(actor=history.agent.principal.label, action="recall") == {"recall.answered"}
    assert actions(actor="nobody@acme.example") == set()
