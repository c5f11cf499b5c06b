import pytest
from django.db import DatabaseError

from governance.audit import chain, keys
from governance.audit.checker import RESTORED, Tampered
from governance.audit.record import event, record
from governance.audit.seal import head
from governance.audit.signatures import from_pem, signed_with
from governance.audit.verify_file import verify_file
from governance.audit.verify_live import verify_tenant
from governance.compliance.chain import latest_checkpoint, rotate_signing_key
from governance.compliance.exports import ExportRequest, export_to
from governance.errors import Unavailable
from governance.models import AuditEvent, Checkpoint, Memory, Recall, SigningKey, prepared
from tests.cast import Cast, ok
from tests.tampering import unguarded_audit_table


def edit():
    AuditEvent.objects.filter(seq=4).update(actor="system")


def remove():
    AuditEvent.objects.filter(seq=4).delete()


def reorder():
    for before, after in ((4, 999), (5, 4), (999, 5)):
        AuditEvent.objects.filter(seq=before).update(seq=after)


def cut():
    AuditEvent.objects.filter(seq__gte=6).delete()
    Checkpoint.objects.filter(seq__gte=6).delete()


def unseal_to_be_signed_again():
    AuditEvent.objects.filter(seq__gte=6).update(seq=None, hash="", actor="system")
    Checkpoint.objects.filter(seq__gte=6).delete()


@pytest.mark.parametrize(
    ("tamper", "seq"), [(edit, 4), (remove, 4), (reorder, 4), (cut, 6), (unseal_to_be_signed_again, 6)]
)
def test_tampering_with_the_database_is_named_and_stays_visible(history, tamper, seq, tmp_path):
    assert verify_tenant(history.tenant.id).last > 10
    with unguarded_audit_table():
        tamper()

    for _ in range(2):
        with pytest.raises(Tampered, match=f"^Event {seq} "):
            verify_tenant(history.tenant.id)
        history.agent.write("Life goes on")
    assert export_to(history.operator, ExportRequest(), tmp_path / "file").problem.startswith(f"Event {seq} ")
    with pytest.raises(Tampered, match=f"Event {seq} "):
        verify_file(tmp_path / "file", from_pem(keys.public_key_pem().encode()))


def test_the_feed_pages_through_one_tenants_chain(history, other):
    seen, query = [], {"after_seq": 2}
    while query:
        page = ok(history.auditor.get("/audit", limit=4, **query))
        seen += [each["seq"] for each in page["items"]]
        query = page["next"] and {"cursor": page["next"]}

    assert seen == list(range(3, AuditEvent.objects.filter(tenant=history.tenant).count() + 1))
    assert [each["seq"] for each in ok(other.auditor.get("/audit"))["items"]] == [1, 2]


def test_no_record_no_answer(acme, monkeypatch):
    memory, reviewer, real = acme.agent.write("I like sushi"), acme.reviewer, prepared._insert_statement

    def refusing_events(vendor, model):
        if model is AuditEvent:
            raise DatabaseError("the audit table is full")
        return real(vendor, model)

    monkeypatch.setattr(prepared, "_insert_statement", refusing_events)
    acme.agent.client.raise_request_exception = False
    answers = [
        acme.agent.post("/memories", {"text": "I like ramen", "scope": "user:ana"}),
        acme.agent.post("/recall", {"query": "sushi", "scopes": ["user:ana"]}),
        acme.agent.get(f"/memories/{memory['id']}"),
        reviewer.post(f"/memories/{memory['id']}/suppress", {"reason": "stale"}),
    ]

    assert [(each.status_code, b"sushi" in each.content) for each in answers] == [(500, False)] * 4
    assert list(Memory.objects.values_list("status", flat=True)) == ["active"]
    assert not Recall.objects.exists()


def test_an_event_refuses_free_text(acme):
    with pytest.raises(ValueError, match="only ids"):
        event(acme.operator, "memory.written", acme.tenant.id, note="ana@example.com")


@pytest.mark.parametrize(("field", "which"), [("fingerprint", "signing"), ("hashing_fingerprint", "hashing")])
def test_a_process_with_other_keys_refuses_to_start(db, field, which):
    keys.check_keys()
    SigningKey.objects.update(**{field: "f" * 64})

    with pytest.raises(Unavailable, match=f"different {which} key"):
        keys.check_keys()


def test_claiming_a_restore_does_not_excuse_a_chain_that_was_rewritten(history):
    kept = latest_checkpoint(history.operator)
    chain.anchor_path(history.tenant.id).unlink()
    record(history.operator, RESTORED, history.tenant.id, through=3)
    with unguarded_audit_table():
        edit()
        AuditEvent.objects.update(seq=None, hash="")
        Checkpoint.objects.all().delete()

    assert "records a restore" in str(verify_tenant(history.tenant.id))
    with pytest.raises(Tampered, match=r"differs from the kept checkpoint.*records a restore"):
        verify_tenant(history.tenant.id, [kept])


def test_a_retired_key_cannot_move_the_head(transactional_db):
    acme, leaked = Cast("acme"), keys.signing_key()
    rotate_signing_key()
    real = latest_checkpoint(acme.operator)
    fields = {name: real[name] for name in ("type", "tenant", "at", "hash")}
    forged = signed_with(leaked, fields | {"seq": real["seq"] + 1})
    columns = {name: forged[name] for name in ("seq", "hash", "key", "signature")}
    Checkpoint.objects.create(tenant=acme.tenant, created_at=real["at"], after=real["seq"], **columns)

    assert head(acme.tenant.id) == real
    record(acme.operator, "tenant.changed", acme.tenant.id)
    with pytest.raises(Tampered, match="forged checkpoint"):
        verify_tenant(acme.tenant.id)
