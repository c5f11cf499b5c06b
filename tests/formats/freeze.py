"""Keeps what this version stores, for every later one to open: `python -m tests.formats.freeze NUMBER`.

The data is the demo's, and the keys in it guard nothing else.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.server import ServedTenant, Server

TENANT = "demo-outfitters"
PHONE_NOTE = {"text": "The depot's night line is +44 20 7946 0123", "scope": "team:depot"}
LISTS = ("memories", "reviews", "incidents", "holds", "erasures", "members", "fixtures", "scopes")


def everything(api, path):
    items, query = [], {"limit": 200}
    while True:
        page = api.get(f"/{path}", params=query).raise_for_status().json()
        items += page["items"]
        if not page["next"]:
            return items
        query["cursor"] = page["next"]


def answers(api):
    """What an admin can read."""
    lists = {path: everything(api, path) for path in LISTS}
    paths = ["policy", *(f"memories/{memory['id']}/provenance" for memory in lists["memories"])]
    return lists | {path: api.get(f"/{path}").raise_for_status().json() for path in paths}


def freeze(server, target):
    with server.start("demo"):
        key = server.run("key", "create", "--tenant", TENANT, "--role", "admin").stdout.strip()
        tenant = ServedTenant(server.url, TENANT, {"admin": key, "agent": key}, {})
        with tenant.api() as api:
            api.post("/memories", json=PHONE_NOTE).raise_for_status()
            tenant.wait_for_jobs()
            expected = {"key": key, "answers": answers(api)}
            tenant.wait_for_jobs()
    server.run("export", "--tenant", TENANT, "--out", target / "export.jsonl")
    server.run("audit", "export", "--tenant", TENANT, "--format", "jsonl", "--out", target / "audit.jsonl")
    (target / "public-key.pem").write_text(server.run("audit", "public-key").stdout)
    (target / "expected.json").write_text(json.dumps(expected))
    server.run("backup", "--out", target / "backup.zip")
    with closing(sqlite3.connect(server.home / "memory-admin.sqlite3")) as database:
        database.execute("VACUUM")
    shutil.make_archive(target / "data-folder", "zip", server.home)


if __name__ == "__main__":
    (folder := Path(__file__).with_name(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Server(Path(scratch, "home"), DATABASE_URL="", REDIS_URL=""), folder)
