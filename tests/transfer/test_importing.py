from datetime import UTC, datetime

import pytest
from django.apps import apps

from governance.errors import Forbidden, Invalid
from governance.models import AuditEvent, Import, Memory, Message, ReviewCase, Submission
from governance.transfer import conversations, sampling
from governance.transfer.importing import import_now, report_of
from tests.cast import CARD, POISON, ok
from tests.transfer.samples import CHAT, counts, feed_of, imported, lines, shelves


def row_counts():
    models = apps.get_app_config("governance").get_models()
    return {model: model.objects.count() for model in models if model not in (AuditEvent, Import)}


def interrupt(row):
    if row.position:
        raise KeyboardInterrupt


def test_records_keep_their_owners_and_times_and_are_redacted_and_screened(acme):
    row = imported(
        acme,
        lines(
            {"text": "Bo loves sushi", "user_id": "bo", "created_at": "2024-03-15"},
            {"text": f"Ana pays with {CARD}"},
            {"text": f"Ana pays with  {CARD}"},
            {"text": POISON, "source": "web"},
            {"text": "Ana rows", "importance": 7},
        ),
    )

    assert counts(row) == (5, 2, 1, 1, 1)
    assert report_of(row)["skipped"] == [
        {"where": "line 5", "why": "importance: Input should be less than or equal to 1"}
    ]
    assert acme.agent.recalled("sushi", ["user:bo"]) == ["Bo loves sushi"]
    assert Memory.objects.get(scope__name="user:bo").observed_at == datetime(2024, 3, 15, tzinfo=UTC)
    assert CARD not in str(list(Memory.objects.values()))
    assert (row.state, row.scope, row.fingerprint) == ("done", "", "")


def test_a_fact_that_has_ended_is_recalled_only_as_of_its_time(acme):
    fact = {"uuid": "e", "fact": "Ana works at Acme", "valid_at": "2020-01-01", "invalid_at": "2022-01-01"}
    imported(acme, lines(fact, {"uuid": "f", "fact": "Ana works at Initech", "invalid_at": "2019-01-01"}))

    assert acme.agent.recalled("Where does Ana work?") == []
    assert acme.agent.recalled("Where does Ana work?", as_of="2021-01-01T00:00:00Z") == ["Ana works at Acme"]


def test_a_conversation_is_extracted_before_the_import_returns(acme):
    row = imported(acme, lines(CHAT))

    hit = acme.agent.recall("sushi")["items"][0]
    assert "sushi" in hit["text"] and hit["observed_at"].startswith("2024-03-15")
    assert row.messages == 2 and row.stored >= 1
    assert CARD not in str(list(Message.objects.values()))


@pytest.mark.parametrize(
    "content", [lines(CHAT), lines({"text": "Ana ate sushi", "type": "episodic"}, {"text": "Ana rows"})]
)
def test_a_repeat_adds_nothing_and_revives_nothing(acme, content):
    first = imported(acme, content)
    ok(acme.agent.post(f"/memories/{Memory.objects.first().id}/forget"))
    before = row_counts()
    second = imported(acme, content + "\n")

    assert counts(second) == (first.read, 0, first.read, 0, 0)
    assert row_counts() == before


def test_an_interrupted_import_goes_on_from_where_it_stopped(acme):
    with pytest.raises(KeyboardInterrupt):
        imported(acme, shelves(40), on_progress=interrupt)
    assert 0 < Memory.objects.count() < 40

    row = imported(acme, shelves(40))
    assert counts(row) == (40, 40, 0, 0, 0)
    assert (Import.objects.count(), Memory.objects.count()) == (1, 40)


def test_messages_stored_before_a_crash_are_still_extracted(acme, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(conversations, "read_slice", lambda *arguments: 1 / 0)
        imported(acme, lines(CHAT))
    assert (Import.objects.get().state, Message.objects.count()) == ("failed", 2)

    row = imported(acme, lines(CHAT))
    assert (row.messages, Message.objects.count(), Submission.objects.count()) == (2, 2, 0)
    assert acme.agent.recalled("sushi")


def test_a_dry_run_predicts_the_report_and_stores_nothing(acme):
    content = shelves(33) + f"Shelf 0 holds the spare tents\n{POISON}\n"
    before = row_counts(), AuditEvent.objects.count()
    predicted = imported(acme, content, dry_run=True)

    assert (row_counts(), AuditEvent.objects.count(), Import.objects.count()) == (*before, 0)
    assert counts(predicted) == counts(imported(acme, content)) == (35, 33, 1, 1, 0)


def test_an_import_is_revoked_as_an_incident_that_spares_what_was_there(acme):
    acme.agent.write("Shelf 0 holds the spare tents")
    row = imported(acme, shelves(3))
    incident = ok(acme.reviewer.post("/incidents", {"match": {"batch": str(row.id)}, "reason": "wrong file"}))

    assert acme.agent.recalled("spare tents") == ["Shelf 0 holds the spare tents"]
    ok(acme.reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "right file"}))
    assert len(acme.agent.recalled("spare tents")) == 3


def test_all_that_waits_for_approval_is_one_case_with_a_sample(acme):
    row = imported(acme, shelves(40), scope="org")

    case = ReviewCase.objects.get()
    summary, reason = case.findings
    assert (row.held, case.queue, case.memories.count(), reason["rule"]) == (40, "approval", 40, "scope_needs_approval")
    assert len(set(summary["sample"])) == sampling.SAMPLE_SIZE
    assert set(summary["sample"]) < {str(memory.id) for memory in case.memories.all()}
    ok(acme.reviewer.post(f"/reviews/{case.id}/decision", {"action": "approve", "reason": "The sample is fine"}))
    assert Memory.objects.filter(status="active").count() == 40


@pytest.mark.parametrize(
    ("content", "scope", "message"),
    [
        ('[{"text": "Ana rows"}, {"text": "Ana si', "user:ana", "not valid JSON after record 1"),
        ("text,scope\nAna rows,user:ana\nBo sings,\n", None, "line 3 names no owner"),
        ("text,type\nAna rows,hobby\n", "user:ana", "Nothing can be imported.*line 2: type"),
        ("text\n", "user:ana", "no records"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_stored(acme, content, scope, message):
    with pytest.raises(Invalid, match=message):
        imported(acme, content, scope)
    assert not Memory.objects.exists() and not Import.objects.exists()


def test_only_admins_import_and_only_where_they_may_write(acme):
    feed = feed_of("text,scope\nAna rows,user:ana\nBo sings,user:bo\n")
    with pytest.raises(Forbidden):
        import_now(acme.reviewer.principal, feed)

    row = import_now(acme.key("admin", read=["user:ana"], write=["user:ana"]).principal, feed)
    assert (row.stored, [skip["where"] for skip in row.skipped]) == (1, ["line 3"])
