from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from governance import limits
from governance.lifecycle import worker
from governance.models import Import, ImportedRecord, Memory, Scope
from governance.transfer import background
from governance.transfer.retention import erase_traces
from memory_admin.home import folder
from tests.cast import CARD
from tests.transfer.samples import counts, imported, shelves, zipped


def upload(console, content, name="memories.csv", **fields):
    data = content.encode() if isinstance(content, str) else content
    form = {"file": SimpleUploadedFile(name, data), "scope": "user:ana", **fields}
    return console.post("/transfer/import/", form, follow=True)


def kept(row):
    return folder("imports") / str(row.id)


@pytest.fixture
def console(acme):
    return acme.console("admin")


def test_an_upload_is_previewed_redacted_and_waits_encrypted(console):
    preview = upload(console, f"text,{CARD}\nAna pays with {CARD},1\n", name=f"{CARD}.csv").text
    row = Import.objects.get()

    assert "Ana pays with" in preview and "Table of memories" in preview
    assert CARD not in preview + str(Import.objects.values())
    assert b"Ana pays" not in kept(row).read_bytes()
    assert not Memory.objects.exists()


def test_a_confirmed_upload_is_imported_in_slices_and_then_deleted(
    console, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(background, "SLICE_SECONDS", 0)
    monkeypatch.setattr(background, "WORK_PER_SEEK", 0)
    upload(console, zipped({"a.csv": shelves(40), "b.png": "x"}), "notes.zip")
    row = Import.objects.get()
    assert console.post(f"/transfer/imports/{row.id}/start/").status_code == 302
    assert console.post(f"/transfer/imports/{row.id}/start/").status_code == 409

    worker.run(Import.objects.get().job_id)
    assert "32 of 41 records" in console.get(f"/transfer/imports/{row.id}/").text
    with django_capture_on_commit_callbacks(execute=True):
        worker.finish(Import.objects.get().job)
    row.refresh_from_db()
    assert (row.state, counts(row), len(row.skipped)) == ("done", (41, 40, 0, 0, 1), 1)
    assert not kept(row).exists() and not row.upload_salt


def test_a_cancelled_import_stores_no_more(console):
    upload(console, shelves(3))
    row = Import.objects.get()
    console.post(f"/transfer/imports/{row.id}/start/")
    console.post(f"/transfer/imports/{row.id}/cancel/")

    assert worker.finish(Import.objects.get().job).state == "done"
    assert (Import.objects.get().state, Memory.objects.count()) == ("cancelled", 0)


def test_a_failed_import_says_why_and_resumes(acme, console):
    acme.set_policy(max_memories=35)
    upload(console, shelves(40))
    address = f"/transfer/imports/{Import.objects.get().id}/"
    console.post(address + "start/")
    worker.finish(Import.objects.get().job)
    assert "quota of 35" in console.get(address).text

    acme.set_policy(max_memories=None)
    console.post(address + "start/")
    worker.finish(Import.objects.get().job)
    assert counts(Import.objects.get()) == (40, 40, 0, 0, 0)


def test_an_unreadable_or_oversized_upload_is_refused_and_not_kept(console, monkeypatch):
    refused = upload(console, "text,date\nAna rows,01/02/2024\n")
    assert refused.status_code == 422 and "day first or month first" in refused.text

    monkeypatch.setattr(limits, "UPLOAD_BYTES", 500)
    refused = upload(console, shelves(40))
    assert refused.status_code == 413 and "at most 500 bytes" in refused.text
    assert not refused.wsgi_request.FILES and not Import.objects.exists()


def test_a_stranger_cannot_spool_a_file(client, db):
    answer = client.post("/accounts/login/", {"file": SimpleUploadedFile("a.csv", b"text")})

    assert not answer.wsgi_request.FILES


def test_an_abandoned_upload_is_deleted(console, django_capture_on_commit_callbacks):
    upload(console, shelves(1))
    Import.objects.update(updated_at=timezone.now() - timedelta(days=2))
    with django_capture_on_commit_callbacks(execute=True):
        worker.drain()

    row = Import.objects.get()
    assert (row.state, row.scope, kept(row).exists()) == ("cancelled", "", False)


def test_erasing_a_scope_removes_what_imports_know_of_it(acme, console):
    imported(acme, "text,Ana's notes\nAna rows,1\n")
    untouched = imported(acme, "text\nBo rows\n", "user:bo")
    upload(console, shelves(1))
    erase_traces(acme.tenant, Scope.objects.get(name="user:ana"))

    others = Import.objects.exclude(id=untouched.id).order_by("id").values_list("state", "name", "scope", "notices")
    assert list(others) == [("done", "", "", []), ("cancelled", "", "", [])]
    assert [each.scope.name for each in ImportedRecord.objects.all()] == ["user:bo"]
