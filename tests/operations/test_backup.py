import json
import threading

import pytest

from tests.server import Server


@pytest.fixture(scope="module")
def backup(server, served, tmp_path_factory):
    """Made while an agent keeps writing."""
    path, stop = tmp_path_factory.mktemp("backup") / "backup.zip", threading.Event()
    with served.api() as api:
        memory = api.post("/memories", json={"text": "I like sushi", "scope": "user:ana", "metadata": {"n": 1}}).json()

        def keep_writing():
            for number in range(10_000):
                if stop.wait(0.05):
                    return
                api.post("/memories", json={"text": f"Lap {number}", "scope": "user:bo", "type": "episodic"})

        writer = threading.Thread(target=keep_writing)
        writer.start()
        server.run("backup", "--out", path)
        stop.set()
        writer.join()
    return path, memory


def test_a_backup_restores_whole_and_the_chain_says_so(served, backup, tmp_path):
    path, memory = backup
    with served.api() as agent, served.api("auditor") as auditor:
        agent.post("/memories", json={"text": "Written after the backup", "scope": "user:ana"})
        (tmp_path / "kept.json").write_text(json.dumps(auditor.get("/audit/checkpoint").json()))
    assert path.stat().st_mode & 0o077 == 0

    fresh = Server(tmp_path / "home")
    fresh.run("restore", path)
    verify = ("audit", "verify", "--tenant", served.slug)
    assert "records a restore" in fresh.run(*verify).stdout
    against_kept = fresh.run(*verify, "--checkpoint", tmp_path / "kept.json", check=False)
    assert (against_kept.returncode, "records a restore" in against_kept.stderr) == (1, True)
    assert "in use" in fresh.run("restore", path, check=False).stderr

    fresh.start("web")
    try:
        with served.api() as agent:
            agent.base_url = f"{fresh.url}/api/v1"
            assert agent.get("/memories", params={"scope": "user:ana"}).json()["items"] == [memory]
            assert agent.post("/recall", json={"query": "sushi", "scopes": ["user:ana"]}).json()["items"]
            assert agent.post("/memories", json={"text": "I like sushi", "scope": "user:ana"}).status_code == 200
    finally:
        fresh.stop()


def test_a_damaged_backup_is_refused_in_one_line(backup, tmp_path):
    (tmp_path / "cut.zip").write_bytes(backup[0].read_bytes()[:-200])
    failed = Server(tmp_path / "home").run("restore", tmp_path / "cut.zip", check=False)

    assert failed.returncode == 1
    assert failed.stderr.count("\n") == 1
    assert "not a whole backup" in failed.stderr
