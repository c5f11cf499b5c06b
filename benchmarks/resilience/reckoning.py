"""Holding the server to what it acknowledged."""

import random
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.resilience.traffic import Caller, Failed, Ledger
from tests.server import ServedTenant, Server, wait_until

_EVENT_OF = {status: f"memory.{status}" for status in ("rejected", "suppressed", "erased")} | {
    "active": "memory.approved"
}
_RECALLS_TRIED = 200


def is_whole(witness: Caller) -> bool:
    """Every part works: a write is recalled, and the worker, woken through the broker, seals that recall's event."""
    with suppress(Failed):
        text = witness.sentence()
        memory = witness.write(text, "agent:witness")
        assert memory["id"] in [hit["id"] for hit in witness.recall(text, "agent:witness")["items"]]
        wait_until(lambda: witness.call("agent", "/status")["pending_jobs"] == 0, 300)
        return True
    return False


def faults_found(server: Server, tenant: ServedTenant, ledger: Ledger) -> dict[str, int]:
    """Each must be nought. Call it when the clients have stopped."""
    checker = Caller(tenant, Ledger())
    wait_until(lambda: not any(checker.call("agent", "/status").values()), 600)
    stored = {memory["id"]: memory for memory in checker.everything("/memories")}
    status_of = {key: memory["status"] for key, memory in stored.items()}
    tenant.wait_for_jobs()
    events = {(event["action"], event["target"]): event["reason"] for event in checker.everything("/audit")}
    jobs = {job["id"]: job["state"] for job in checker.everything("/jobs")}

    def is_explained(key: str) -> bool:
        """By the audit log alone, the memory is in the state that it is in."""
        written_as = events.get(("memory.written", key))
        changes = {status for status, action in _EVENT_OF.items() if (action, key) in events}
        return written_as is not None and (changes or {written_as}) == {status_of[key]}

    def is_recalled(key: str) -> bool:
        hits = checker.recall(stored[key]["text"], stored[key]["scope"])["items"]
        return key in [hit["id"] for hit in hits]

    written = [key for key in ledger.statuses if key in stored and status_of[key] != "erased"]
    tried = random.Random(0).sample(written, min(len(written), _RECALLS_TRIED))
    return {
        "Acknowledged writes or decisions lost": sum(
            status_of.get(key) not in may_be for key, may_be in ledger.statuses.items()
        ),
        "Accepted transcripts not extracted": sum(jobs.get(job) != "done" for job in ledger.jobs),
        "Changes or recalls with no audit event": sum(not is_explained(key) for key in stored)
        + len(ledger.events - set(events)),
        "Sampled recalls that disagree with the database": sum(
            is_recalled(key) != (status_of[key] == "active") for key in tried
        ),
        "Chains that do not verify": server.run("audit", "verify", "--tenant", tenant.slug, check=False).returncode,
        "Damaged database files": sum(map(_is_damaged, server.home.glob("*.sqlite3"))),
        '"database is locked" in the log': server.log.read_text().count("SQLITE_BUSY"),
    }


def _is_damaged(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
