"""A damaged file of any format is imported in part or refused. A file that passes the survey is imported to its end."""

import json
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from governance.errors import Refusal
from governance.transfer.checking import survey
from governance.transfer.importing import import_now
from tests.cast import POISON, ok
from tests.fuzzing import altered, altered_json, damaged, fuzzed
from tests.transfer.samples import CHAT, CONVERSATION, LETTA, feed_of, lines, zipped

AT = "2024-03-15T10:00:00Z"
TOOL_CALL = {"type": "tool_use", "id": "t1", "name": "mcp__memory__recall"}
TOOL_RESULT = {"type": "tool_result", "tool_use_id": "t2", "content": [{"type": "text", "text": "Rain"}]}
OWNED = {"id": "1", "user_id": "ana", "agent_id": "bot", "created_at": AT, "metadata": {"a": 1}}
EDGE = {"uuid": "e", "fact": "Ana rows", "name": "DOES", "source_node_uuid": "a", "target_node_uuid": "a"}
FACT = {"subject": "Ana", "predicate": "does", "object": "rowing", "single_valued": True}
RECORDS = {
    "chatgpt": [CONVERSATION],
    "letta": [LETTA, {"core_memory": LETTA["blocks"]}],
    "mcp-memory": [
        {"name": "Ana", "entityType": "person", "observations": ["Rows", {"content": "Sings"}], "createdAt": AT},
        {"from": "Ana", "to": "Acme", "relationType": "works_at"},
    ],
    "claude-code": [
        {"type": role, "sessionId": "s", "timestamp": AT, "message": {"role": role, "content": content}}
        for role, content in [("user", "Use pnpm"), ("assistant", [TOOL_CALL]), ("user", [TOOL_RESULT])]
    ],
    "mem0": [
        OWNED | {"memory": "Likes tea", "categories": ["food"], "actor_id": "Ana", "expiration_date": "2030-01-01"},
        {"results": [OWNED | {"memory": "Rows"}], "user_id": "bo"},
    ],
    "zep": [{"edges": [EDGE | {"group_id": "g", "valid_at": AT}], "nodes": [{"uuid": "a", "name": "Ana"}]}, {}],
    "openai": [CHAT | {"user_id": "ana", "episode": "dinner"}, CHAT],
    "table": [OWNED | {"text": "Rows", "tags": "a;b", "facts": [FACT], "valid_to": AT}, {"text": "Sings"}],
}
NOTES = "---\na: 1\n---\n# Guide\n## Git\nNever:\n- Push\n  - ever\n\n```sh\nls\n```\n|a|b|\n|-|-|\n|c|d|\n\n<p>x</p>\n"
TEXTS = {
    "markdown": NOTES.encode(),
    "table": b'text;scope;tags;date;importance;metadata\n"Rows; a lot";user:ana;a,b;15.03.2024;0,5;"{""a"":1}"\n',
    "zip": zipped({"a.md": NOTES, "b.json": json.dumps(RECORDS["mem0"]), "c.csv": "text\nRows\n"}),
}


def import_or_refuse(principal, content, format_name):
    feed = None
    with suppress(Refusal):
        candidate = feed_of(content, format_name=format_name)
        survey(principal, candidate, "user:ana")
        feed = candidate
    if feed:
        with transaction.atomic():
            assert import_now(principal, feed, "user:ana").state == "done"
            transaction.set_rollback(True)


@pytest.mark.parametrize("name", RECORDS)
@fuzzed(12)
@given(data=st.data())
def test_altered_records(acme, name, data):
    content = data.draw(altered_json(RECORDS[name]) | damaged(lines(*RECORDS[name]).encode()))
    import_or_refuse(acme.operator, content, data.draw(st.sampled_from([name, ""])))


@pytest.mark.parametrize("name", TEXTS)
@fuzzed(12)
@given(data=st.data())
def test_damaged_files(acme, name, data):
    import_or_refuse(acme.operator, data.draw(damaged(TEXTS[name])), name)


@pytest.fixture
def export(other):
    said = {"scope": "user:ana", "episode": "chat", "messages": [{"role": "user", "content": "I own a canoe."}]}
    ok(other.agent.post("/retain", said | {"wait": True}))
    first = other.agent.write("Ana rows", facts=[FACT], actor={"agent": "bot"})
    other.agent.write("Ana rows daily", replaces=first["id"])
    held = other.agent.write(POISON, source="web")
    ok(other.reviewer.post(f"/reviews/{held['case_id']}/decision", {"action": "reject", "reason": "No"}))
    return [json.loads(line) for line in b"".join(other.admin.get("/export").streaming_content).splitlines()]


@fuzzed(20)
@given(data=st.data())
def test_an_altered_export(acme, export, data):
    header, *middle, end = export
    import_or_refuse(acme.operator, lines(header, *data.draw(altered(middle)), end), "")
