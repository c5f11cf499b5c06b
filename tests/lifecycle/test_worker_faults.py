"""A real Celery worker reaches the same final state, whatever happens to it or to its broker."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.server import Server, wait_until

FACTS = [
    "Ana lives in Lisbon.",
    "Ana lives in Berlin.",
    "I don't eat pork.",
    "I do not eat pork",
    "The standup starts at nine.",
    "The standup starts at ten.",
]
TRANSCRIPT = [{"role": "user", "content": "Hello! I am allergic to peanuts."}]


class Installation(Server):
    def sql(self, statement):
        with closing(sqlite3.connect(self.home / "memory-admin.sqlite3", timeout=30, isolation_level=None)) as db:
            return db.execute(statement).fetchall()

    def messages(self):
        return list((self.home / "broker").rglob("*.message"))


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    running = Installation(tmp_path_factory.mktemp("faults") / "home", DATABASE_URL="", REDIS_URL="").start("web")
    yield running
    running.stop()


def give_work(installation):
    tenant = installation.new_tenant()
    with tenant.api() as api:
        api.post("/memories/batch", json={"items": [{"text": text, "scope": "user:ana"} for text in FACTS]})
        api.post("/retain", json={"scope": "user:bo", "episode": "chat", "messages": TRANSCRIPT})
    return tenant


def final_state(tenant):
    tenant.wait_for_jobs(180)
    with tenant.api("reviewer") as api:
        assert api.get("/status").json()["failed_jobs"] == 0
        memories = {each["id"]: (each["text"], each["status"]) for each in api.get("/memories").json()["items"]}
        cases = api.get("/reviews").json()["items"]
    return sorted(memories.values()), sorted(
        (each["queue"], sorted(map(memories.get, each["memory_ids"]))) for each in cases
    )


def test_a_kill_a_double_delivery_and_a_wiped_broker_change_nothing(installation):
    killed = give_work(installation)
    worker = installation.spawn("worker")
    try:
        wait_until(lambda: installation.sql("SELECT 1 FROM ma_job WHERE kind = 'consolidate' AND state = 'running'"))
    finally:
        worker.kill()
        worker.wait()
    assert installation.sql("SELECT 1 FROM ma_job WHERE state = 'running'")
    installation.sql(
        "UPDATE ma_job SET run_at = '2000-01-01' WHERE state = 'running'"
    )  # rather than wait the lease out

    wiped = give_work(installation)
    assert installation.messages()
    shutil.rmtree(installation.home / "broker")

    doubled = give_work(installation)
    (message,) = installation.messages()
    for copy in range(3):
        shutil.copy(message, message.with_stem(f"{message.stem}-{copy}"))

    background = [installation.spawn("worker"), installation.spawn("scheduler")]
    try:
        after_faults = [final_state(tenant) for tenant in (killed, wiped, doubled)]
        undisturbed = final_state(give_work(installation))
    finally:
        for process in background:
            process.kill()
            process.wait()

    memories, cases = undisturbed
    assert after_faults == [undisturbed] * 3
    assert [status for _, status in memories].count("replaced") == 2
    assert [queue for queue, _ in cases] == ["conflict"] * 2
    assert any("peanuts" in text for text, _ in memories)
