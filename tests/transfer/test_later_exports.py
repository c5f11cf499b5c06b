"""The same store, exported again after it has changed."""

from datetime import UTC, datetime

import pytest

from governance.models import Episode, Memory, ReviewCase
from tests.cast import ok
from tests.transfer.samples import LETTA, counts, imported, lines

JUNE, JULY = "2024-06-01T00:00:00Z", "2024-07-01T00:00:00Z"
EDGE = {"uuid": "1", "fact": "Ana works at Acme", "created_at": "2020-01-05", "valid_at": "2020-01-01"}
ENDED_EDGE = EDGE | {"invalid_at": "2022-01-01"}


def mem0(text, **fields):
    return {"id": "1", "memory": text, "user_id": "ana", "created_at": "2024-01-01T00:00:00Z"} | fields


def chat(*said):
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    return {"messages": [{"role": "system", "content": "Be brief"}, *turns]}


def letta(updated_at):
    return LETTA | {"agents": [], "blocks": [LETTA["blocks"][0] | {"updated_at": updated_at}]}


def states():
    return list(Memory.objects.order_by("id").values_list("text", "status"))


def episodes():
    return sorted([each.content for each in episode.messages.order_by("position")] for episode in Episode.objects.all())


def forget_all(cast):
    for memory in Memory.objects.all():
        ok(cast.agent.post(f"/memories/{memory.id}/forget"))


def test_a_longer_copy_of_a_conversation_with_no_id_adds_only_its_new_messages(acme):
    said = ["I live in Lisbon.", "Noted.", "I work at Sony.", "Good."]
    imported(acme, lines(chat(*said[:2])))
    forget_all(acme)

    assert imported(acme, lines(chat(*said))).messages == 2
    assert counts(imported(acme, lines(chat(*said[:1]), chat(*said[:3])))) == (2, 0, 2, 0, 0)
    assert episodes() == [said]
    assert [status for text, status in states() if "Lisbon" in text] == ["forgotten"]


def test_conversations_that_begin_alike_stay_whole_and_each_can_grow(acme):
    said = [["Hi", "Hello", "I row."], ["Hi", "Hello", "I sing."], ["Hi", "Hello", "I swim."], ["Hi", "Yes?"]]
    imported(acme, lines(*(chat(*each) for each in said)))
    assert episodes() == said

    longer = [[*each, "Bye"] for each in said]
    assert imported(acme, lines(*(chat(*each) for each in reversed(longer)))).messages == 4
    assert episodes() == longer


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (mem0("Likes sushi"), mem0("Likes sushi", categories=["food"], updated_at=JUNE)),
        (mem0("Likes sushi"), mem0("Likes sushi a lot", updated_at=JUNE)),
        (EDGE, ENDED_EDGE),
        (letta(JUNE), letta(JULY)),
        ({"text": "Likes sushi"}, {"text": "Likes sushi", "tags": "food"}),
    ],
)
def test_a_changed_record_does_not_revive_a_forgotten_memory(acme, first, later):
    imported(acme, lines(first))
    forget_all(acme)

    assert imported(acme, lines(later)).stored == 0
    assert [status for _, status in states()] == ["forgotten"]


def test_a_changed_text_replaces_the_earlier_one_from_the_time_of_the_change(acme):
    lisbon, porto = mem0("Lives in Lisbon"), mem0("Lives in Porto", updated_at=JUNE)
    imported(acme, lines(lisbon))
    predicted = imported(acme, lines(porto), dry_run=True)

    assert counts(predicted) == counts(imported(acme, lines(porto))) == (1, 1, 0, 0, 0)
    assert counts(imported(acme, lines(lisbon, porto))) == (2, 0, 2, 0, 0)
    assert counts(imported(acme, lines(mem0("Lives in Faro", updated_at="2024-03-01")))) == (1, 0, 0, 0, 1)
    assert states() == [("Lives in Lisbon", "replaced"), ("Lives in Porto", "active")]
    assert Memory.objects.get(status="active").observed_at == datetime(2024, 6, 1, tzinfo=UTC)

    imported(acme, lines(lisbon | {"updated_at": JULY}))
    assert states()[1:] == [("Lives in Porto", "replaced"), ("Lives in Lisbon", "active")]


def test_revoking_an_import_brings_back_the_text_that_it_replaced(acme):
    imported(acme, lines(mem0("Lives in Lisbon")))
    row = imported(acme, lines(mem0("Lives in Porto", updated_at=JUNE)))
    ok(acme.reviewer.post("/incidents", {"match": {"batch": str(row.id)}, "reason": "wrong file"}))

    assert states() == [("Lives in Lisbon", "active"), ("Lives in Porto", "suppressed")]


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ({}, {}),
        ({}, {"updated_at": JULY, "created_at": JUNE}),
        ({}, {"updated_at": JULY, "user_id": "bo"}),
        ({}, {"updated_at": JULY, "agent_id": "bot"}),
        ({"created_at": None, "updated_at": JUNE}, {"created_at": None, "updated_at": JULY}),
    ],
)
def test_an_id_alone_neither_drops_nor_replaces_a_record(acme, first, other):
    imported(acme, lines(mem0("Rows", **first)))
    imported(acme, lines(mem0("Sings", **other)))

    assert states() == [("Rows", "active"), ("Sings", "active")]


def test_records_of_one_file_do_not_replace_each_other(acme):
    content = lines(*(mem0(f"Owns {count} tents", updated_at=1710460800 + count) for count in range(40)))

    assert imported(acme, content).stored == imported(acme, content).duplicates == 40
    assert {status for _, status in states()} == {"active"}


@pytest.mark.parametrize("files", [[[EDGE], [ENDED_EDGE], [EDGE]], [[EDGE, ENDED_EDGE]]])
def test_a_fact_that_has_since_ended_ends_here_too(acme, files):
    for edges in files:
        imported(acme, lines(*edges))

    assert counts(imported(acme, lines(ENDED_EDGE))) == (1, 0, 1, 0, 0)
    assert acme.agent.recalled("Where does Ana work?") == []
    assert acme.agent.recalled("Where does Ana work?", as_of="2021-01-01T00:00:00Z") == ["Ana works at Acme"]


def test_an_ended_record_does_not_end_what_others_have_said_too(acme):
    imported(acme, lines(EDGE))
    acme.agent.write(EDGE["fact"])

    assert "other evidence" in imported(acme, lines(ENDED_EDGE)).skipped[0]["why"]
    assert states() == [(EDGE["fact"], "active")]


def test_a_held_fact_is_ended_once_it_has_been_reviewed(acme):
    imported(acme, lines(EDGE), scope="org")
    assert "awaits review" in imported(acme, lines(ENDED_EDGE), scope="org").skipped[0]["why"]

    ok(acme.reviewer.post(f"/reviews/{ReviewCase.objects.get().id}/decision", {"action": "approve", "reason": "Fine"}))
    assert imported(acme, lines(ENDED_EDGE), scope="org").stored == 1
    assert states() == [(EDGE["fact"], "expired")]


def test_rows_of_one_file_with_one_text_pool_their_tags(acme):
    imported(acme, "text,tags\nAna rows,sport\nAna rows,water\n")

    assert Memory.objects.get().tags == ["sport", "water"]
