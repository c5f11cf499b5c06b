"""The real command and a real browser, against a running server."""

import json
import re

from playwright.sync_api import expect

from tests.browser import assert_accessible, sign_in
from tests.cast import CARD
from tests.server import ROOT

DOCUMENTED_TABLE = re.search(r"```csv\n(.*?)```", (ROOT / "docs/import-export.md").read_text(), re.DOTALL)[1]


def test_the_commands_import_the_documented_table_and_export_it(server, served, tmp_path):
    table, export = tmp_path / "notes.csv", tmp_path / "ana.jsonl"
    table.write_text(DOCUMENTED_TABLE + "Ana rows,,,soon\n")
    report = json.loads(server.run("import", table, "--tenant", served.slug, "--scope", "user:ana", "--json").stdout)
    server.run("export", "--tenant", served.slug, "--scope", "user:ana", "--out", export)

    assert [skip["where"] for skip in report.pop("skipped")] == ["line 3"]
    assert report == {"read": 2, "stored": 1, "duplicates": 0, "held": 0}
    with served.api() as api:
        hits = api.post("/recall", json={"query": "peanut allergy", "scopes": ["user:ana"]}).json()["items"]
    assert hits[0]["tags"] == ["health", "food"]
    assert json.loads(export.read_text().splitlines()[1])["id"] == hits[0]["id"]
    assert export.stat().st_mode & 0o077 == 0


def test_an_admin_previews_imports_and_exports_in_the_console(server, served, page):
    sign_in(page, server.url, served.emails["admin"])
    page.goto(f"{server.url}/transfer/import/")
    notes = f"# Billing\n- The test card is {CARD}\n".encode()
    page.get_by_label("File").set_input_files({"name": "AGENTS.md", "mimeType": "text/plain", "buffer": notes})
    page.get_by_label("Scope").fill("project:shop")
    page.get_by_role("button", name="Preview").click()

    expect(page.locator("main")).to_contain_text("Markdown notes")
    assert_accessible(page)
    assert not [path for path in (server.home / "imports").iterdir() if b"Billing" in path.read_bytes()]
    page.get_by_role("button", name="Start import").click()
    page.get_by_role("link", name="Revoke").wait_for(timeout=90_000)

    page.goto(f"{server.url}/transfer/export/?scope=project:shop")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "Billing: The test card is [CARD_" in download.value.path().read_text()
