"""SQLite stands in for Oracle: it runs the reader's SQL, given the catalogue view and the one function that it uses."""

import json
import sqlite3
from datetime import UTC, datetime

import pytest

from governance.errors import Invalid
from governance.transfer.formats.oracle import Store
from governance.transfer.formats.records import MemoryRecord, Skip, Transcript


def database(**tables):
    connection = sqlite3.connect(":memory:")
    connection.create_function(
        "SYS_EXTRACT_UTC", 1, lambda at: at and f"{datetime.fromisoformat(at).astimezone(UTC):%F %T}"
    )
    connection.execute("ATTACH ':memory:' AS app")
    connection.execute("CREATE TABLE all_tab_columns (owner, table_name, column_name)")
    for table, rows in tables.items():
        columns = list(dict.fromkeys(name for row in rows for name in row))
        connection.execute(f"CREATE TABLE app.{table} ({', '.join(columns)})")
        connection.executemany(
            "INSERT INTO all_tab_columns VALUES ('APP', ?, upper(?))", [(table, name) for name in columns]
        )
        insert = f"INSERT INTO app.{table} VALUES ({', '.join('?' * len(columns))})"
        connection.executemany(insert, [[row.get(name) for name in columns] for row in rows])
    return connection


def test_a_current_store_gives_live_rows_with_their_owners_and_times():
    row = {"user_id": "ann", "thread_id": "t1", "status": "valid", "created_at": "2024-03-15T01:00:00+01:00"}
    connection = database(
        CRM_MEMORY=[
            row
            | {
                "record_id": "1",
                "content": "Be brief",
                "memory_type": "guideline",
                "metadata": '{"$agent_memory": 1, "a": 2}',
            },
            row | {"record_id": "2", "content": "Old", "status": "invalid"},
            row | {"record_id": "3", "content": "Gone", "expires_at": "2020-01-01T00:00:00+00:00"},
        ],
        CRM_ACTOR_PROFILE=[{"actor_id": "bot", "actor_type": "agent", "information": "Books tables"}],
        CRM_MESSAGE=[
            row
            | {
                "record_id": name,
                "order_seq": order,
                "message_role": "user",
                "content": json.dumps([{"type": "text", "text": name}]),
            }
            for name, order in [("a", 2), ("b", 1)]
        ],
    )
    guideline, invalid, expired, profile, thread = Store(connection, "app", "crm").read()

    assert guideline.fields == {
        "text": "Be brief",
        "scope": "user:ann",
        "episode": "t1",
        "type": "procedural",
        "tags": ["guideline"],
        "metadata": {"a": 2},
        "observed_at": datetime(2024, 3, 15, tzinfo=UTC),
    }
    assert [invalid, expired] == [
        Skip("MEMORY row 2", "The row is marked invalid."),
        Skip("MEMORY row 3", "The row has expired."),
    ]
    assert profile.fields["scope"] == "agent:bot"
    assert (thread.episode, thread.scope, [turn["content"] for turn in thread.messages]) == (
        "t1",
        "user:ann",
        ["b", "a"],
    )


def test_an_older_store_lacks_columns_and_tables():
    connection = database(
        MEMORY=[{"record_id": "1", "content": "Likes tea"}],
        MESSAGE=[{"record_id": "1", "thread_id": "t", "message_role": "user", "content": "[1] is plain text"}],
    )

    assert list(Store(connection, "app").read()) == [
        MemoryRecord("MEMORY row 1", {"text": "Likes tea", "type": "semantic"}),
        Transcript("thread from MESSAGE row 1", "t", [{"role": "user", "content": "[1] is plain text"}]),
    ]


@pytest.mark.parametrize(
    ("store", "message"), [('x" --', "plain Oracle names"), ("other", "No table APP.OTHER_MEMORY")]
)
def test_a_wrong_store_is_refused(store, message):
    with pytest.raises(Invalid, match=message):
        list(Store(database(), "app", store).read())
