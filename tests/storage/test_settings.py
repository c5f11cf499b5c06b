import socket

import pytest

from governance.errors import Invalid, Unavailable
from memory_admin.cache import SharedCache
from memory_admin.settings import database
from memory_admin.settings.database import database_at
from tests.server import Server


def test_an_oracle_url_names_a_service():
    found = database_at("oracle://app:p%40ss@db.example:2484/FREEPDB1?protocol=tcps&wallet_location=/wallet")

    assert (found["NAME"], found["USER"], found["PASSWORD"]) == ("tcps://db.example:2484/FREEPDB1", "app", "p@ss")
    assert set(found["OPTIONS"]) == {"wallet_location", "pool"}
    assert "PORT" not in found


def test_a_postgres_url_keeps_its_options():
    found = database_at("postgresql://app:p%40ss@db.example/memories?sslmode=require&connect_timeout=9")

    assert (found["NAME"], found["PASSWORD"]) == ("memories", "p@ss")
    assert (found["OPTIONS"]["sslmode"], found["OPTIONS"]["connect_timeout"]) == ("require", 9)


@pytest.mark.parametrize(
    "url",
    ["hunter2", "mysql://a:hunter2@db/x", "postgres://a:hunter2@db", "oracle://a:hunter2@db:port/x", "oracle://db"],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(Invalid, match="DATABASE_URL must read") as refusal:
        database_at(url)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setattr(database, "find_spec", lambda name: None)

    with pytest.raises(Unavailable, match=r"memory-admin\[postgres\]"):
        database_at("postgres://app@db/memories")


@pytest.fixture
def refusing_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.mark.parametrize(("url", "cause"), [("mysql://db/x", "must read"), ("postgres://a@127.0.0.1:{}/x", "refused")])
def test_a_command_says_in_one_line_why_it_has_no_database(url, cause, refusing_port, tmp_path):
    failed = Server(tmp_path / "home", DATABASE_URL=url.format(refusing_port)).run("tenant", "create", "a", check=False)

    assert failed.stderr.count("\n") == 1
    assert cause in failed.stderr


def test_without_redis_a_process_counts_alone(refusing_port, monkeypatch):
    monkeypatch.setattr(SharedCache, "_down_until", 0)
    cache = SharedCache(f"redis://127.0.0.1:{refusing_port}/0", {})

    assert [cache.count("requests", 60) for _ in range(3)] == [1, 2, 3]
    assert cache.add("attempts", [1], 60)
    assert cache.get("attempts") == [1]
