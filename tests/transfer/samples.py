import hashlib
import io
import json
import zipfile
from datetime import UTC, datetime

from governance.files.source import SourceFile
from governance.transfer.feeds import file_feed
from governance.transfer.importing import import_now
from tests.cast import CARD

MARCH = datetime(2024, 3, 15, tzinfo=UTC)
CHAT = {
    "messages": [
        {"role": "user", "content": f"I love sushi. My card is {CARD}.", "at": "2024-03-15T00:00:00Z"},
        {"role": "assistant", "content": "Noted!", "at": "2024-03-15T00:00:05Z"},
    ]
}


def zipped(members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def node(parent, role, text, **extra):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text, {"a": 1}]}, **extra}}


CONVERSATION = {
    "id": "c1",
    "create_time": MARCH.timestamp(),
    "current_node": "answer",
    "mapping": {
        "root": {"parent": "answer", "message": None},
        "system": node(
            "root", "system", "Be brief", metadata={"user_context_message_data": {"about_user_message": "A vet"}}
        ),
        "abandoned": node("system", "user", "I hate sushi"),
        "edited": node("system", "user", "I love sushi"),
        "saved": node("edited", "assistant", "Loves sushi.", recipient="bio"),
        "answer": node("saved", "assistant", "Noted"),
    },
}


LETTA_MESSAGES = [
    {"role": "system", "content": [{"type": "text", "text": "You are Letta"}], "created_at": "2024-03-15T00:00:00"},
    {"role": "user", "content": [{"type": "text", "text": '{"type": "heartbeat"}'}]},
    {"role": "user", "content": [{"type": "text", "text": '{"type": "user_message", "message": "I am Ann"}'}]},
    {
        "role": "assistant",
        "content": [{"type": "text", "text": "Thinking"}],
        "tool_calls": [{"function": {"name": "send_message", "arguments": '{"message": "Hello Ann"}'}}],
    },
    {"role": "tool", "content": [{"type": "text", "text": '{"status": "OK", "message": "None"}'}]},
]
LETTA = {
    "agents": [{"name": "sam", "block_ids": ["b"], "messages": LETTA_MESSAGES}],
    "blocks": [{"id": "b", "label": "human", "value": "Name: Ann"}],
}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def feed_of(content, name="upload", format_name=""):
    data = content.encode() if isinstance(content, str) else content
    return file_feed(SourceFile(name, io.BytesIO(data)), format_name, hashlib.sha256(data).hexdigest())


def imported(cast, content, scope="user:ana", **options):
    return import_now(cast.operator, feed_of(content), scope, **options)


def counts(row):
    return row.read, row.stored, row.duplicates, row.held, row.skipped_count


def shelves(count):
    return "text\n" + "".join(f"Shelf {number} holds the spare tents\n" for number in range(count))
