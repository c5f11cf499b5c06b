import json
import logging
import subprocess
import sys

import pytest

from governance.audit.requests import new_request_id
from governance.operations.logs import JsonFormatter
from tests.cast import POISON
from tests.server import ROOT, Server, free_port


def test_metrics_count_requests_and_cases_and_name_no_tenant(acme, client):
    acme.agent.write(POISON, source="web")
    text = client.get("/metrics").content.decode()

    assert 'memory_admin_open_cases{queue="poison"} 1.0' in text
    assert 'memory_admin_request_seconds_count{route="api:write_memory",status="201"}' in text
    assert "acme" not in text
    assert client.get("/readyz").status_code == 200


@pytest.mark.parametrize(
    ("token", "url", "sent", "status"),
    [
        ("", "https://memory.example", "", 401),
        ("t0ken", "http://127.0.0.1:8000", "", 401),
        ("t0ken", "https://memory.example", "Bearer t0ken", 200),
    ],
)
def test_metrics_need_a_token_beyond_this_machine(db, client, settings, token, url, sent, status):
    settings.METRICS_TOKEN, settings.PUBLIC_URL = token, url

    assert client.get("/metrics", headers={"Authorization": sent}).status_code == status


def test_a_log_line_has_the_request_id_but_not_an_exceptions_text():
    try:
        raise ValueError("I like " + "sushi")
    except ValueError:
        record = logging.LogRecord("governance", logging.ERROR, "", 0, "Unexpected error", (), sys.exc_info())
    with new_request_id() as request_id:
        line = JsonFormatter().format(record)

    assert (json.loads(line)["request_id"], json.loads(line)["error"]) == (request_id, "ValueError")
    assert "sushi" not in line


def test_behind_a_tls_proxy_the_deploy_checks_pass(tmp_path):
    environment = Server(tmp_path / "home", MEMORY_ADMIN_PUBLIC_URL="https://memory.example").env
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


def test_doctor_says_how_to_fix_each_fault(tmp_path):
    broken = Server(tmp_path / "home", REDIS_URL=f"redis://127.0.0.1:{free_port()}", MEMORY_ADMIN_MODELS=str(tmp_path))
    (tmp_path / "home/keys").mkdir(parents=True)
    (tmp_path / "home/keys/hashing.key").write_text("0" * 64)
    (tmp_path / "home/keys/hashing.key").chmod(0o644)
    done = broken.run("doctor", check=False)
    lines = {line[5:17].strip(): line for line in done.stdout.splitlines()}

    assert done.returncode == 1
    assert lines["database"].startswith("ok")
    assert "REDIS_URL" in lines["broker"]
    assert "MEMORY_ADMIN_MODELS" in lines["embedder"]
    assert "chmod 600" in lines["keys"]
