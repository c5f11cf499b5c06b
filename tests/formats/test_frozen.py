"""What each released version stored still opens whole. Never edit those files: write a migration."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.formats.freeze import PHONE_NOTE, TENANT, answers, everything
from tests.server import ServedTenant, Server

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
KEPT_BY_AN_EXPORT = ("scope", "text", "type", "source", "status", "tags", "metadata", "observed_at", "valid_to")


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def frozen(request):
    return request.param


def expected(frozen):
    return json.loads((frozen / "expected.json").read_text())


def as_far_as(now, then):
    """A later version may add fields."""
    if isinstance(then, dict):
        return {name: as_far_as(now.get(name), value) for name, value in then.items()}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return now


def unpacked(frozen, home):
    shutil.unpack_archive(frozen / "data-folder.zip", home)
    return Server(home, DATABASE_URL="", REDIS_URL="")


def restored(frozen, home):
    server = Server(home)
    server.run("restore", frozen / "backup.zip")
    return server


def test_there_is_a_frozen_version():
    assert VERSIONS


@pytest.mark.parametrize("opened", [unpacked, restored])
def test_a_data_folder_and_a_backup_open_whole(frozen, opened, tmp_path):
    then = expected(frozen)
    with opened(frozen, tmp_path / "home").start("web") as server:  # no worker, which would expire what is old by now
        with ServedTenant(server.url, TENANT, {"admin": then["key"]}, {}).api("admin") as api:
            assert as_far_as(answers(api), then["answers"]) == then["answers"]

            repeat = api.post("/memories", json=PHONE_NOTE)  # so keys, placeholders and hashes are the same
            assert repeat.status_code == 200
            (hit,) = api.post("/recall", json={"query": "depot night line", "scopes": ["team:depot"]}).json()["items"]
            assert hit["id"] == repeat.json()["id"]
            assert min(hit["evidence"]["vector"], hit["evidence"]["text"]) > 0
        server.run("audit", "verify", "--tenant", TENANT)


def test_an_export_imports_whole_and_an_audit_export_verifies(frozen, server):
    def kept(memories):
        chosen = [memory for memory in memories if memory["status"] not in ("erased", "forgotten")]
        return sorted(json.dumps([memory[name] for name in KEPT_BY_AN_EXPORT], sort_keys=True) for memory in chosen)

    def by_now(memory):
        has_ended = memory["valid_to"] and datetime.fromisoformat(memory["valid_to"]) < datetime.now(UTC)
        return memory | {"status": "expired"} if has_ended and memory["status"] == "active" else memory

    tenant = server.new_tenant()
    report = json.loads(server.run("import", frozen / "export.jsonl", "--tenant", tenant.slug, "--json").stdout)
    assert report["skipped"] == []
    tenant.wait_for_jobs()
    with tenant.api("admin") as api:
        assert kept(everything(api, "memories")) == kept(map(by_now, expected(frozen)["answers"]["memories"]))
    server.run("audit", "verify", frozen / "audit.jsonl", "--public-key", frozen / "public-key.pem")


def test_a_later_versions_database_is_refused(tmp_path):
    server = unpacked(VERSIONS[-1], tmp_path / "home")
    with closing(sqlite3.connect(server.home / "memory-admin.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'governance', '9999_later', '2099-01-01')")

    assert "later version" in server.run("tenant", "create", "acme", check=False).stderr
