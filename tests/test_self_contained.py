"""Nothing needs a key or a server, and nothing is sent to anyone."""

import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from django.urls import reverse

from governance.lifecycle.worker import drain
from governance.models import Job
from memory_admin.celery import app
from tests.cast import ok
from tests.field.helpers import retain
from tests.services import POSTGRES, REDIS

ROOT = Path(__file__).parents[1]
SERVICE_PORTS = {urlsplit(url).port for url in (POSTGRES, REDIS)}


def test_the_whole_loop_runs_with_no_key_and_opens_no_connection(acme, monkeypatch):
    acme.agent.write("Ana lives in Lisbon.")
    acme.agent.write("Ana moved to Berlin and lives there now.")
    drain()  # the models are downloaded once
    attempts, connect = [], socket.socket.connect

    def noting(opened, address):
        attempts.append(address)
        return connect(opened, address)

    monkeypatch.setattr(socket.socket, "connect", noting)

    assert retain(acme.agent, ("user", "I am allergic to peanuts."))["stored"]
    acme.agent.write("Ana lives in Oslo.")
    drain()

    assert "peanuts" in acme.agent.recalled("allergies")[0]
    assert len(ok(acme.reviewer.get("/reviews", queue="conflict"))["items"]) > 1
    assert list(Job.objects.exclude(state="done").values_list("kind", "error")) == []
    assert [address for address in attempts if address[1] not in SERVICE_PORTS] == []


def test_work_that_the_broker_never_heard_of_is_still_done(acme, monkeypatch, django_capture_on_commit_callbacks):
    def unreachable(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(app, "send_task", unreachable)
    with django_capture_on_commit_callbacks(execute=True) as rings:
        retain(acme.agent, ("user", "I am allergic to peanuts."), wait=False)
    drain()

    assert rings
    assert "peanuts" in acme.agent.recalled("allergies")[0]


def test_the_libraries_telemetry_is_off_before_they_load():
    script = "import os, governance; print(os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'])"

    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env={}, text=True) == "1 1\n"


def test_pages_load_nothing_from_elsewhere(acme):
    templates = {path: path.read_text() for path in (ROOT / "templates").rglob("*.html")}
    loading = re.compile(r"""<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)=["']?(?:https?:)?//""")
    policy = acme.console("reviewer").get(reverse("overview")).headers["Content-Security-Policy"]

    assert templates and [path for path, text in templates.items() if loading.search(text)] == []
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'none'", "'self'", "data:"}
