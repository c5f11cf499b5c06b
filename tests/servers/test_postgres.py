"""Starting on PostgreSQL, moving to it, and losing a server."""

import shutil
import socket

import httpx2
import psycopg
import pytest

from tests.cast import ok
from tests.server import Server
from tests.services import database_for

pytestmark = pytest.mark.usefixtures("postgres_and_redis")
SUSHI = {"text": "I like sushi", "scope": "user:ana", "tags": ["food"]}
QUESTION = {"query": "sushi", "scopes": ["user:ana"], "tags": ["food"]}


def test_of_machines_that_start_at_once_one_sets_up_and_the_rest_ask_for_its_keys(tmp_path):
    machines = [Server(tmp_path / name, DATABASE_URL=database_for(tmp_path)) for name in ("one", "two", "three")]
    starts = [machine.spawn("tenant", "create", machine.home.name) for machine in machines]
    by_status = sorted(zip([start.wait() for start in starts], machines, strict=True), key=lambda pair: pair[0])
    (status, first), *others = by_status

    assert status == 0, first.log.read_text()
    for _, machine in others:
        assert "Copy the keys folder" in machine.log.read_text()
        shutil.copytree(first.home / "keys", machine.home / "keys", dirs_exist_ok=True)
        machine.run("tenant", "create", machine.home.name)


def test_a_move_from_sqlite_keeps_ids_and_the_chain(tmp_path):
    server = Server(tmp_path / "home", DATABASE_URL="", REDIS_URL="")
    tenant = server.new_tenant()
    server.start("web")
    with tenant.api() as agent, tenant.api("auditor") as auditor:
        memory = ok(agent.post("/memories", json=SUSHI))
        (tmp_path / "kept.json").write_text(auditor.get("/audit/checkpoint").text)
        events = ok(auditor.get("/audit"))["items"]
    server.stop()

    server.run("move-database", "--to", database_for(tmp_path))
    server.env["DATABASE_URL"] = database_for(tmp_path)
    server.run("audit", "verify", "--tenant", tenant.slug, "--checkpoint", tmp_path / "kept.json")
    server.start("web")
    try:
        with tenant.api() as agent, tenant.api("auditor") as auditor:
            assert ok(agent.get(f"/memories/{memory['id']}")) == memory
            assert [hit["id"] for hit in ok(agent.post("/recall", json=QUESTION))["items"]] == [memory["id"]]
            assert ok(auditor.get("/audit"))["items"][: len(events)] == events != []
    finally:
        server.stop()


@pytest.mark.parametrize("failure", ["refuses", "hangs"])
def test_requests_are_served_without_redis_and_after_postgresql_drops_its_connections(failure, tmp_path):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if failure == "hangs":
            dead.listen()
        server = Server(tmp_path / "home", REDIS_URL=f"redis://127.0.0.1:{dead.getsockname()[1]}/0").start("web")
        try:
            tenant = server.new_tenant()
            with tenant.api() as agent, httpx2.Client(base_url=server.url, timeout=60) as browser:
                ok(agent.post("/memories", json=SUSHI))
                chat = {"scope": "user:ana", "episode": "chat", "messages": [{"role": "user", "content": "I row."}]}
                assert agent.post("/retain", json=chat).status_code == 202
                assert browser.get("/readyz").status_code == 503
                form = browser.get("/", follow_redirects=True)
                wrong = {"login": tenant.emails["admin"], "password": "wrong"}
                signed_in = browser.post(form.url, data=wrong | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
                assert signed_in.status_code == 200

                with psycopg.connect(server.env["DATABASE_URL"]) as database:
                    database.execute(
                        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
                        "WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()"
                    )
                assert ok(agent.post("/recall", json=QUESTION))["items"]
        finally:
            server.stop()
