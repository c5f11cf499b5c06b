"""Two web servers, two workers and a scheduler on PostgreSQL and Redis, started with docker-compose.yml's commands."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import psycopg
import pytest
import yaml

from tests.cast import ok
from tests.server import ROOT, Server, wait_until

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
SUSHI = {"text": "I like sushi", "scope": "user:ana"}
QUESTION = {"query": "sushi", "scopes": ["user:ana"]}


@pytest.fixture(scope="module")
def webs(postgres_and_redis, tmp_path_factory):
    """All start at once on an empty database, and share one data folder as they share Compose's volume."""
    home = tmp_path_factory.mktemp("cluster") / "home"
    servers = [Server(home), Server(home)]
    with ExitStack() as running:

        def start(server, service, *overrides):
            process = server.spawn(*SERVICES[service]["command"], *overrides)
            running.callback(process.wait, 60)
            running.callback(process.terminate)
            return process

        for server in servers:
            server.process = start(server, "web", "--host", "127.0.0.1", "--port", str(server.port))
            start(server, "worker")
        start(servers[0], "scheduler")
        for server in servers:
            wait_until(server.is_healthy, 300)
        yield servers


@pytest.fixture
def sides(webs):
    """One tenant, as reached through each web server."""
    tenant = webs[0].new_tenant()
    return tenant, replace(tenant, url=webs[1].url)


def test_writes_suppressions_and_revocations_hold_on_the_other_at_once(sides):
    here, there = sides
    with here.api() as writer, here.api("admin") as admin, there.api() as reader:
        assert ok(reader.post("/recall", json=QUESTION))["items"] == []
        memory = ok(writer.post("/memories", json=SUSHI))
        assert [hit["id"] for hit in ok(reader.post("/recall", json=QUESTION))["items"]] == [memory["id"]]

        ok(admin.post(f"/memories/{memory['id']}/suppress", json={"reason": "Out of date"}))
        assert ok(reader.post("/recall", json=QUESTION))["items"] == []

        (key,) = [each for each in ok(admin.get("/keys"))["items"] if each["role"] == "agent"]
        ok(admin.delete(f"/keys/{key['id']}"))
        assert reader.post("/recall", json=QUESTION).status_code == 401


def test_under_concurrent_use_a_repeat_is_one_memory_and_the_chain_has_no_gap_or_fork(webs, sides):
    def use(number):
        lap = {"text": f"Ran lap {number}", "scope": f"user:{number % 3}", "type": "episodic", "episode": "run"}
        with sides[number % 2].api() as api:
            for _ in range(5):
                ok(api.post("/recall", json=QUESTION))
            batch = [lap, SUSHI] if number % 2 else [SUSHI, lap]
            return {each["id"] for each in ok(api.post("/memories/batch", json={"items": batch}))["items"]}

    with ThreadPoolExecutor(12) as pool:
        assert len(set().union(*pool.map(use, range(48)))) == 49
    tenant = sides[0]
    tenant.wait_for_jobs(300)

    with psycopg.connect(webs[0].env["DATABASE_URL"], autocommit=True) as database:

        def column(name, table):
            query = f"SELECT r.{name} FROM {table} r JOIN ma_tenant t ON t.id = r.tenant_id WHERE slug = %s ORDER BY 1"
            return [value for (value,) in database.execute(query, [tenant.slug])]

        wait_until(lambda: None not in column("seq", "ma_audit_event"))
        numbers = column("seq", "ma_audit_event")
        assert numbers == list(range(1, len(numbers) + 1))
        assert column("action", "ma_audit_event").count("recall.answered") == 240
        assert column("after", "ma_checkpoint") == [0, *column("seq", "ma_checkpoint")[:-1]]
        assert "failed" not in column("state", "ma_job")
    webs[1].run("audit", "verify", "--tenant", tenant.slug)
    assert "Traceback" not in webs[0].log.read_text()


def test_the_rate_limit_is_shared(sides):
    here, there = sides
    with here.api("admin") as admin, here.api() as one, there.api() as another:
        ok(admin.patch("/policy", json={"rules": {"requests_per_minute": 6}}))
        wait_until(lambda: time.time() % 60 < 45)  # counters start again each minute
        statuses = [api.get("/memories").status_code for api in [one, another] * 4]

    assert statuses == [200] * 6 + [429] * 2
