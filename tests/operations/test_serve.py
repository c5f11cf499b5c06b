import os
import signal
import subprocess
import sys

from tests.server import Server, wait_until


def test_serve_ignores_other_programs_settings_and_ctrl_c_ends_all_of_it_quietly(tmp_path):
    server = Server(tmp_path / "home", CELERY_BROKER_URL="no-such-broker://")
    server.env["DJANGO_SETTINGS_MODULE"] = "another_project.settings"
    with server:
        tenant = server.new_tenant()
        with tenant.api() as api:
            api.post("/memories", json={"text": "I like sushi", "scope": "user:ana"})
        tenant.wait_for_jobs()
        with tenant.api() as open_connection:
            open_connection.get("/status")
            os.killpg(server.process.pid, signal.SIGINT)  # as a terminal does
            assert server.process.wait(30) == 0
        wait_until(lambda: not subprocess.getoutput(f"ps -o pid= --sid {server.process.pid}"), 10)

    assert [word for word in ("Traceback", "restarting", "error", "shutdown") if word in server.log.read_text()] == []


def test_the_broker_checks_redis_certificate_and_keeps_to_its_own_keys(tmp_path):
    script = "from memory_admin.celery import app; c = app.connection(); print(c.ssl, c.transport_options)"
    environment = Server(tmp_path / "home", REDIS_URL="rediss://127.0.0.1:1/0").env
    said = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)

    assert "'ssl_cert_reqs': 'required'" in said
    assert "'global_keyprefix': 'memory-admin:'" in said
