"""docker-compose.yml, as Compose itself reads it. No Docker engine is involved."""

import json
import os
import subprocess

from memory_admin.settings.database import database_at
from tests.server import ROOT

SECRETS = {"POSTGRES_PASSWORD": "one", "REDIS_PASSWORD": "two"}


def configure(*options, **environment):
    command = ["docker-compose", "--env-file", os.devnull, *options, "config", "--format", "json"]
    environment["PATH"] = os.environ["PATH"]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def services(*options, **environment):
    done = configure(*options, **environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_it_is_valid_and_every_service_has_a_health_check():
    found = services(**SECRETS)

    assert set(found) == {"web", "worker", "scheduler", "postgres", "redis"}
    assert all(each["healthcheck"]["test"] for each in found.values())
    database = database_at(found["web"]["environment"]["DATABASE_URL"])
    assert (database["HOST"], database["PASSWORD"]) == ("postgres", "one")


def test_the_oracle_profile_adds_its_server():
    assert "oracle" in services("--profile", "oracle", **SECRETS)


def test_no_secret_has_a_default():
    for missing in SECRETS:
        done = configure(**{name: value for name, value in SECRETS.items() if name != missing})
        assert done.returncode != 0
        assert missing in done.stderr
