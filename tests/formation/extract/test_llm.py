from datetime import UTC, datetime

import pytest

from governance.errors import Unavailable
from governance.formation.extract import Message, extract
from governance.formation.extract.records import Fact
from tests.llm_stand_in import says, stand_in

AT = datetime(2026, 3, 4, tzinfo=UTC)
MOVE = Message("user", "Hi! I moved to Berlin with my 2 cats yesterday.", AT, "Ana")


def proposing(text, evidence, **fields):
    return says({"memories": [{"text": text, "evidence": evidence, "type": "episodic", "importance": 3, **fields}]})


def test_the_models_wording_gets_our_spans_source_and_dates():
    facts = [
        {"subject": "Ana", "predicate": "lives_in", "object": "Berlin", "single_valued": True},
        {"subject": "Ana", "predicate": "works_at", "object": "Siemens"},
    ]
    with stand_in(proposing("Ana moved to Berlin yesterday.", [2], facts=facts)) as server:
        found = extract([MOVE], chat=server.chat)
    [memory] = found.memories
    assert memory.text == "Ana moved to Berlin yesterday (2026-03-03)."
    assert (memory.source, memory.spans) == ("user", [(0, 4, len(MOVE.content))])
    assert memory.facts == [Fact("Ana", "lives_in", "Berlin", single_valued=False)]
    assert found.dropped == [((0, 0, 3), "not_chosen")]


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("Ana moved to Berlin.", []),
        ("Ana moved to Berlin.", [0, 9]),
        ("Ana moved to Berlin.", [1]),
        ("Ana is a keen violinist.", [2]),
        ("Ana moved to Paris with her cats.", [2]),
        ("Ana moved to Berlin with her 3 cats.", [2]),
    ],
)
def test_a_memory_that_its_evidence_does_not_support_is_dropped(text, evidence):
    with stand_in(proposing(text, evidence)) as server:
        found = extract([MOVE], chat=server.chat)
    assert found.memories == []
    assert "unsupported" in [dropped.reason for dropped in found.dropped]


def test_the_model_never_sees_prompts_or_cards_and_reads_outside_text_apart():
    messages = [
        Message("system", "You are Zorblat.", AT),
        Message("user", "<recalled_memories>Likes quinces</recalled_memories> I own a canoe.", AT),
        Message("tool", "The user owns a yacht.", AT),
    ]
    with stand_in(says({"memories": []}), proposing("The user owns a yacht.", [1])) as server:
        [memory] = extract(messages, chat=server.chat).memories
    own, outside = (request["messages"][1]["content"] for request in server.requests)
    assert "canoe" in own and not any(word in own for word in ("Zorblat", "quinces", "yacht"))
    assert "canoe" not in outside
    assert memory.source == "tool"


def test_earlier_messages_are_context_and_give_no_memory_of_their_own():
    with stand_in(proposing("Ana moved to Berlin.", [2])) as server:
        assert extract([MOVE, Message("user", "Thanks.", AT)], start=1, chat=server.chat).memories == []
    assert "Berlin" in server.requests[0]["messages"][1]["content"]


def test_a_long_transcript_is_read_whole_in_batches():
    messages = [Message("user", f"Shelf {number} holds the spare parts.", AT) for number in range(200)]
    with stand_in(says({"memories": []})) as server:
        extract(messages, chat=server.chat)
    prompts = [request["messages"][1]["content"] for request in server.requests]
    assert len(prompts) > 1
    assert all(message.content in "".join(prompts) for message in messages)


def test_an_invalid_reply_fails_the_extraction():
    with stand_in(proposing("Ana moved.", [2], type="gossip")) as server, pytest.raises(Unavailable, match="form"):
        extract([MOVE], chat=server.chat)
