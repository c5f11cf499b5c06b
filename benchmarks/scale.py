"""A million memories in one tenant on the embedded store: restart, recall, memory, and recall under background load."""

import argparse
import json
import sqlite3
import sys
import time
from contextlib import closing
from itertools import takewhile
from pathlib import Path

from benchmarks.harness import megabytes, print_table, seconds, serving, timed
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.workload import batches, distinct_questions, distinct_writes
from memory_admin.client import Client

WRITTEN, COPIES, COPIES_IN_BIG_SCOPE = 10_000, 100, 10


def multiply(database: Path) -> None:
    """Copy the written rows under new ids, since embedding a million texts would take half an hour."""
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-2000000; BEGIN")
        tables = ("ma_scope", "ma_episode", "ma_memory", "ma_embedding")
        for table in tables:
            db.execute(f"CREATE TEMP TABLE original_{table} AS SELECT * FROM {table}")
        for copy in range(1, COPIES):
            renamed = ["id", "memory_id", "lineage", "episode_id"]
            renamed += [] if copy < COPIES_IN_BIG_SCOPE else ["scope_id"]
            changed = {column: f"'f{copy:03x}' || substr({column}, 5)" for column in renamed}
            changed |= {
                column: f"'z{copy:03x}' || substr({column}, 5)" for column in ("identity", "live_identity", "key")
            }
            for table in tables[copy < COPIES_IN_BIG_SCOPE :]:
                changed["name"] = f"'user:{copy}'"
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
                db.execute(f"INSERT INTO {table} SELECT {values} FROM original_{table}")
        db.execute("COMMIT")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    data = parser.parse_args().data
    questions = distinct_questions(data)
    with serving(DATABASE_URL="", REDIS_URL="") as (server, tenant):
        client = Client(tenant.url, tenant.keys["agent"], timeout=120)

        def recall_in_big_scope(question: str) -> None:
            assert client.recall(question, "user:big")["recall_id"]

        for batch in batches(distinct_writes(data, "user:big", WRITTEN, seed=3), 500):
            client.remember_many(batch)
        tenant.wait_for_jobs()
        server.stop()
        multiply(server.home / "memory-admin.sqlite3")

        ready = seconds(server.start)
        rows = [("Restart until /healthz answers", f"{ready:.1f} s")]
        rows.append(
            ("Until the first recall among 100,000", f"{ready + seconds(lambda: recall_in_big_scope('art')):.1f} s")
        )
        tenant.wait_for_jobs()
        rows.append(("Recall among 100,000, idle", timed(recall_in_big_scope, questions[:200])))
        others = [f"user:{copy}" for copy in range(COPIES_IN_BIG_SCOPE, COPIES)]
        rows.append(("First recall in a scope of 10,000", timed(lambda scope: client.recall("art", scope), others)))
        recall_in_big_scope("art")  # its index may have been dropped to make room
        rows.append(("All processes, after asking every scope", f"{megabytes(server):,.0f} MB"))

        lines = server.home.with_name("import.jsonl")
        facts = [{"text": each["text"]} for each in distinct_writes(data, "user:imported", 4_000, seed=4)]
        lines.write_text("".join(json.dumps(each) + "\n" for each in facts))
        importing = server.spawn("import", str(lines), "--tenant", tenant.slug, "--scope", "user:imported")
        while importing.poll() is None and not next(client.memories(scope="user:imported"), None):
            time.sleep(0.2)
        meanwhile = takewhile(lambda _: importing.poll() is None, questions[200:450])
        rows.append(("Recall during an import and consolidation", timed(recall_in_big_scope, meanwhile)))
        if importing.wait():
            sys.exit(server.log.read_text())
        rows.append(("Recall during consolidation", timed(recall_in_big_scope, questions[450:700])))
        rows.append(("Jobs still pending then", client.request("GET", "/status")["pending_jobs"]))
        rows.append(("All processes then", f"{megabytes(server):,.0f} MB"))
    print_table((f"{WRITTEN * COPIES:,} memories", ""), rows)


if __name__ == "__main__":
    main()
