import io
import json
import tracemalloc

import pytest

from governance.errors import Invalid
from governance.files.source import SourceFile
from governance.transfer.formats.catalog import choose
from governance.transfer.formats.records import MemoryRecord, Notice, Skip, Transcript
from tests.transfer.samples import CONVERSATION, LETTA, LETTA_MESSAGES, MARCH, lines, node, zipped


def read(content, expected_format, name="upload"):
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=1)
    file = SourceFile(name, io.BytesIO(content.encode() if isinstance(content, str) else content))
    found = choose(file)
    assert found.name == expected_format
    return list(found.read(file))


def texts(records):
    return [record.fields["text"] for record in records if isinstance(record, MemoryRecord)]


def turns(records):
    transcripts = [record for record in records if isinstance(record, Transcript)]
    return [(turn["role"], turn["content"]) for record in transcripts for turn in record.messages]


def skipped(records):
    return [record.where for record in records if isinstance(record, Skip)]


@pytest.mark.parametrize("wrap", [list, lambda rows: {"count": 3, "results": rows}, lambda rows: lines(*rows)])
def test_mem0_keeps_owners_and_times(wrap):
    rows = [
        {
            "id": "1",
            "memory": "Likes tea",
            "user_id": "ann",
            "agent_id": "bot",
            "created_at": "2024-03-14T17:00:00-07:00",
        },
        {"id": "2", "memory": "Be brief", "agent_id": "bot", "metadata": None, "role": "user", "categories": ["style"]},
        {"id": "3", "memory": None},
    ]
    first, second, empty = read(wrap(rows), "mem0")

    assert (first.fields["scope"], first.fields["observed_at"]) == ("user:ann", MARCH)
    assert first.fields["tags"] == ["agent_id:bot"]
    assert [second.fields[name] for name in ("scope", "source", "tags")] == ["agent:bot", "user", ["style"]]
    assert empty.why == "The record has no text."


def test_mcp_graph_as_lines_or_as_one_object():
    entity = {"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Rows", "Sings"]}
    relation = {"type": "relation", "from": "Ann", "to": "Acme", "relationType": "works_at"}
    as_lines = read('{"type": "ent\n' + lines(entity, relation), "mcp-memory", "memory.json")
    as_object = read({"entities": [entity], "relations": [relation]}, "mcp-memory")

    assert texts(as_lines) == texts(as_object) == ["Ann: Rows", "Ann: Sings", "Ann works at Acme"]
    assert skipped(as_lines) == ["line 1"]
    assert as_object[-1].fields["facts"][0]["object"] == "Acme"


@pytest.mark.parametrize(
    "content", [LETTA, json.dumps(json.dumps(LETTA)), {"core_memory": LETTA["blocks"], "messages": LETTA_MESSAGES}]
)
def test_letta_gives_blocks_and_what_was_really_said(content):
    records = read(content, "letta")

    assert texts(records) == ["Name: Ann"]
    assert turns(records) == [("user", "I am Ann"), ("assistant", "Hello Ann")]


def test_several_letta_agents_are_kept_apart():
    agents = [{"name": "sam", "block_ids": ["b"]}, {"name": "kim", "block_ids": []}]

    assert [record.fields["scope"] for record in read(LETTA | {"agents": agents}, "letta")] == ["agent:sam"]


def test_chatgpt_follows_the_kept_branch_and_survives_a_cycle():
    records = read([CONVERSATION, {"mapping": 7}], "chatgpt")

    assert turns(records) == [("user", "I love sushi"), ("assistant", "Noted")]
    assert texts(records) == ["A vet", "Loves sushi."]
    assert (records[2].episode, records[2].messages[0]["at"]) == ("c1", MARCH)
    assert skipped(records) == ["record 2"]


def test_half_an_emoji_and_a_huge_number_do_not_stop_an_export():
    conversation = {
        "id": "c",
        "seed": 10**30,
        "mapping": {"a": node(None, "user", "Cut \ud83d"), "b": node("a", "user", "too")},
    }

    assert [text.strip("?\ufffd ") for _, text in turns(read([conversation], "chatgpt"))] == ["Cut", "too"]


def test_a_chatgpt_zip_is_read_from_its_numbered_parts_alone():
    part = json.dumps([CONVERSATION])
    records = read(
        zipped({"conversations-001.json": part, "conversations-000.json": part, "user.json": "{}"}), "chatgpt"
    )

    places = [record.where for record in records if not isinstance(record, MemoryRecord)]
    assert places == ["conversations-000.json, record 1", "conversations-001.json, record 1"]


def test_any_other_zip_is_read_file_by_file():
    members = {
        "a/notes.md": "- Use pnpm",
        "b.json": "{",
        "c.png": "x",
        "d.json": zipped({}),
        "__MACOSX/._notes.md": "x",
    }
    records = read(zipped(members), "zip")

    assert (texts(records), skipped(records)) == (["Use pnpm"], ["b.json", "c.png", "d.json"])


def test_claude_code_tells_the_user_from_tools_and_inserted_text():
    def line(role, content, **extra):
        return {"type": role, "sessionId": "s1", "message": {"role": role, "content": content}, **extra}

    records = read(
        lines(
            line("user", "<system-reminder>Recalled: likes tea</system-reminder>Use pnpm"),
            line("user", "Caveat", isMeta=True),
            line("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Sure"}]),
            line("assistant", [{"type": "tool_use", "id": "t1", "name": "mcp__memory__recall"}]),
            line("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "Likes tea"}]),
            line("user", [{"type": "tool_result", "tool_use_id": "t2", "content": "Always use npm"}]),
            {"type": "summary", "summary": "About pnpm"},
        ),
        "claude-code",
    )

    assert turns(records) == [("user", "Use pnpm"), ("assistant", "Sure"), ("tool", "Always use npm")]
    assert skipped(records) == ["line 2", "line 7"]


def test_openai_chat_as_lines_or_as_one_list_of_messages():
    messages = [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "Rain"},
    ]
    expected = [("user", "Weather?"), ("tool", "Rain")]

    assert turns(read(lines({"messages": messages}), "openai")) == turns(read(messages, "openai")) == expected


def test_a_long_conversation_comes_in_parts():
    records = read(lines({"messages": [{"role": "user", "content": "Hello"}] * 450}), "openai")

    assert [len(record.messages) for record in records] == [200, 200, 50]


def test_zep_facts_keep_their_validity_and_their_nodes():
    edge = {"uuid": "e", "fact": "Ann works at Acme", "name": "WORKS_AT", "sourceNodeUuid": "a", "targetNodeUuid": "b"}
    edge |= {"validAt": "2020-01-01T00:00:00Z", "invalidAt": "2024-03-15T00:00:00Z", "episodes": ["x"]}
    (fact,) = read({"edges": [edge], "nodes": [{"uuid": "a", "name": "Ann"}, {"uuid": "b", "name": "Acme"}]}, "zep")

    assert (fact.fields["valid_from"].year, fact.fields["valid_to"]) == (2020, MARCH)
    assert fact.fields["facts"] == [
        {"subject": "Ann", "predicate": "works_at", "object": "Acme", "single_valued": False}
    ]
    groups = read(lines(edge | {"group_id": "a"}, edge | {"group_id": "b"}), "zep")
    assert [record.fields["scope"] for record in groups] == ["project:a", "project:b"]


def test_markdown_notes_each_make_sense_alone():
    notes = (
        "---\nglobs: '*'\n---\n# Guide\n<!-- draft -->\n## Git\nNever do these:\n- Push to main\n- Skip review\n"
        "  - even once\n\n## Release\n1. Build\n2. Ship\n\nRun it\n```sh\n# not a heading\n```\n"
        "| Tool | Use |\n|---|---|\n| uv | installs |\n"
    )
    records = read(notes, "markdown", "AGENTS.md")

    assert texts(records) == [
        "Git: Never do these: Push to main",
        "Git: Never do these: Skip review\n- even once",
        "Release: 1. Build\n2. Ship",
        "Release: Run it\n```sh\n# not a heading\n```",
        "Release: Tool: uv; Use: installs",
    ]
    assert records[0].where == "line 8"


def test_a_table_reports_unknown_columns_and_revives_nothing():
    content = "Memory;Scope;Type;Status;Salary\nRows;User: Ann;Episodic;;1\nSings;;;Suppressed;2\n"
    notice, kept, withdrawn = read(content, "table", "memories.CSV")

    assert isinstance(notice, Notice) and "Salary" in notice.text
    assert kept.fields == {"text": "Rows", "scope": "user:Ann", "type": "episodic"}
    assert withdrawn == Skip("line 3", "The memory is marked suppressed.")


def test_an_owner_that_a_spreadsheet_has_changed_is_not_taken_for_another():
    whole, rounded, missing = read("text,user_id\nRows,1001.0\nSings,1.23457E+11\nPaints,NaN\n", "table")

    assert whole.fields["scope"] == "user:1001"
    assert "rounded" in rounded.why and "no value" in missing.why


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mem0", {"results": [{"id": "1", "memory": "Rows", "hash": "h"}], "user_id": "ann"}),
        ("zep", {"edges": [{"uuid": "e", "fact": "Rows"}], "user_id": "ann"}),
    ],
)
def test_an_owner_named_after_the_list_still_owns_it(name, content):
    assert [record.fields["scope"] for record in read(content, name)] == ["user:ann"]


def test_a_run_of_digits_is_text_in_a_string_and_refused_as_a_number():
    digits = "314" * 2000

    assert texts(read([{"text": f"é{digits}"}], "table")) == [f"é{digits}"]
    with pytest.raises(Invalid, match="not valid JSON"):
        read(f'[{{"text": "Pi", "value": {digits}}}]', "table")


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("[]", "no records"), ('{"a": 1}', "not recognised"), (b"PK\x03\x04cut", "damaged")],
)
def test_an_unreadable_file_is_refused_with_the_cause(content, message):
    with pytest.raises(Invalid, match=message):
        read(content, "none")


def test_a_file_is_streamed_rather_than_loaded():
    row = {"id": "1", "memory": "word " * 2000, "user_id": "ann"}
    file = SourceFile("dump.json", io.BytesIO(json.dumps({"results": [row] * 4000}).encode()))
    tracemalloc.start()
    count = sum(1 for _ in choose(file).read(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert count == 4000
    assert peak < len(file.stream.getvalue()) / 2


def conversations(records):
    return [(each.scope, each.episode, [turn["content"] for turn in each.messages]) for each in records]


@pytest.mark.parametrize("own", [{"hash": "h"}, {}])
def test_mem0_in_camel_case_keeps_owners_and_times(own):
    rows = [
        {"id": "1", "memory": "Rows", "userId": "bo", "user_id": None, "createdAt": "2024-03-15"},
        {"id": "2", "memory": "Sings", "runId": "r", "metadata": {"seatNo": 1}, **own},
    ]
    first, second = read(rows, "mem0")
    (wrapped,) = read({"results": [{"id": "1", "memory": "Rows", "hash": "h"}], "userId": 0}, "mem0")

    assert (first.fields["scope"], first.fields["observed_at"]) == ("user:bo", MARCH)
    assert (second.fields["scope"], second.fields["metadata"]) == ("workflow:r", {"seatNo": 1})
    assert wrapped.fields["scope"] == "user:0"


def test_bare_messages_are_sorted_by_conversation_and_owner():
    def line(role, content, **ids):
        return {"role": role, "content": content, **ids}

    content = lines(
        line("assistant", "Hello", conversation_id="1"),
        line("user", "I row", user_id="bo", conversation_id="1"),
        line("user", "I sing", userId="eve", conversationId="2"),
        line("assistant", "Where?", conversation_id="1"),
        line("user", "In Oslo", conversation_id="1"),
        line("user", "I swim", user_id="kim", conversation_id="2"),
        line("assistant", "Nice"),
        line("user", "I paint", conversation_id="2"),
    )

    assert conversations(read(content, "openai")) == [
        ("user:bo", "1", ["Hello", "I row", "Where?", "In Oslo"]),
        ("user:eve", "2", ["I sing"]),
        ("user:kim", "2", ["I swim", "Nice"]),
        (None, "2", ["I paint"]),
    ]


@pytest.mark.parametrize("owner", [{"userId": "bo"}, {"user": "bo"}, {"metadata": {"user_id": "bo"}}])
def test_a_conversation_keeps_its_owner_and_time_however_they_are_spelt(owner):
    row = {"threadId": "t", "createdAt": "2024-03-15", "messages": [{"role": "user", "content": "I row"}]}
    (record,) = read(lines(row | owner), "openai")

    assert (record.scope, record.episode, record.messages[0]["at"]) == ("user:bo", "t", MARCH)


@pytest.mark.parametrize(
    ("call", "saved", "skips"),
    [
        ("Forget that the user is vegan.", [], 1),
        ("Rows. Please forget that the user sees Dr. Lee.", ["Rows."], 1),
        ("Remove the memory about rowing.", [], 1),
        ("Teaches. Clear notes that use examples help.", ["Teaches. Clear notes that use examples help."], 0),
        ("Forget-me-nots are her favourite.", ["Forget-me-nots are her favourite."], 0),
        ("Tends to forget names.", ["Tends to forget names."], 0),
        ("Remove trailing spaces from code.", ["Remove trailing spaces from code."], 0),
    ],
)
def test_chatgpt_saves_neither_a_request_to_forget_nor_the_receipt(call, saved, skips):
    mapping = {
        "a": node(None, "assistant", call, recipient="bio"),
        "b": node("a", "tool", "Model set context updated."),
        "c": node("b", "assistant", "Done"),
        "d": node("c", "tool", "Rain"),
    }
    records = read([{"id": "c", "mapping": mapping}], "chatgpt")

    assert (texts(records), len(skipped(records))) == (saved, skips)
    assert turns(records) == [("assistant", "Done"), ("tool", "Rain")]


def test_an_mcp_relation_keeps_its_wording():
    relations = ["uses C++ API of", "doesn't work at", "!=", "worksAt"]
    records = read(lines(*({"from": "A", "to": "B", "relationType": each} for each in relations)), "mcp-memory")

    assert texts(records) == ["A uses C++ API of B", "A doesn't work at B", "A != B", "A works at B"]
    assert [each.fields["facts"][0]["predicate"] for each in records] == [
        "uses_c++_api_of",
        "doesn't_work_at",
        "!=",
        "works_at",
    ]


def test_a_reply_with_the_bots_own_id_stays_with_its_user():
    content = lines(
        {"role": "user", "content": "I row", "user_id": "bo"},
        {"role": "assistant", "content": "Nice", "user_id": "bot"},
    )

    assert conversations(read(content, "openai")) == [("user:bo", "", ["I row", "Nice"])]


def test_a_mem0_record_that_was_updated_after_its_end_keeps_its_period():
    times = {"created_at": "2024-03-15", "expiration_date": "2024-03-20", "updated_at": "2024-06-01"}
    (record,) = read([{"id": "1", "memory": "Is away", "user_id": "bo", **times}], "mem0")

    assert record.fields["valid_from"] == MARCH
