"""An empty installation, a real identity provider and Chromium."""

import re

import httpx
import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from tests.administration.helpers import totp_code
from tests.browser import assert_accessible
from tests.cast import PASSWORD
from tests.server import Server, wait_until

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread() as provider:
        yield f"http://localhost:{provider.server_port}"


@pytest.fixture(scope="module")
def empty(tmp_path_factory, issuer):
    oidc = {"ISSUER": issuer, "CLIENT_ID": "memory-admin", "CLIENT_SECRET": "secret", "NAME": "Acme ID"}
    environment = {f"MEMORY_ADMIN_OIDC_{name}": value for name, value in oidc.items()}
    with Server(tmp_path_factory.mktemp("empty") / "home", **environment) as server:
        yield server


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def download(page, name, folder):
    with page.expect_download(timeout=PATIENCE_MS) as arriving:
        page.get_by_role("link", name=name).click(timeout=PATIENCE_MS)
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def test_from_an_empty_installation_to_a_key_a_verified_export_and_a_colleague(page, empty, issuer, tmp_path):
    page.goto(wait_until(lambda: re.search(r"http\S+/setup/\S+", empty.log.read_text()), 10)[0])
    assert_accessible(page)
    page.get_by_label("Your organisation").fill("Acme Ltd")
    page.get_by_label("Email").fill("ada@acme.example")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    press(page, "Make my account")

    press(page, "Keys", "link")
    press(page, "New key", "link")
    page.get_by_label("Name", exact=True).fill("Support agent")
    page.get_by_label("May read").fill("user:*")
    page.get_by_label("May write").fill("user:*")
    press(page, "Make the key")
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    page.reload()
    assert page.locator("#secret").count() == 0  # it has not made a second key
    with httpx.Client(base_url=f"{empty.url}/api/v1", headers=headers, timeout=60) as agent:
        memory = agent.post("/memories", json={"text": "Ana likes green tea", "scope": "user:ana"}).json()
        hits = agent.post("/recall", json={"query": "tea", "scopes": ["user:ana"]}).json()["items"]
    assert [hit["id"] for hit in hits] == [memory["id"]]

    page.goto(f"{empty.url}/audit/exports/")
    press(page, "Start the export")
    export, public_key = download(page, "Download", tmp_path), download(page, "Public key", tmp_path)
    assert memory["id"] in export.read_text()
    empty.run("audit", "verify", export, "--public-key", public_key)
    export.write_text(export.read_text().replace("key.created", "key.revoked"))
    assert empty.run("audit", "verify", export, "--public-key", public_key, check=False).returncode

    press(page, "Members", "link")
    press(page, "Give a group a role", "link")
    page.get_by_label("Group").fill("reviewers")
    press(page, "Save")
    press(page, "Settings", "link")
    page.get_by_label("Require two-factor sign-in").check()
    press(page, "Save")
    expect(page.get_by_text("requires this before you go on")).to_be_visible()

    page.context.clear_cookies()
    httpx.put(f"{issuer}/users/bo", json={"email": "bo@acme.example", "email_verified": True, "groups": ["reviewers"]})
    # The provider's own pages ask a CDN for their styles.
    page.route(re.compile(r"^https://"), lambda route: route.fulfill(body="", content_type="text/css"))
    page.route(f"{issuer}/favicon.ico", lambda route: route.fulfill(body=""))
    page.goto(empty.url)
    press(page, "Continue with Acme ID")
    page.get_by_placeholder("sub").fill("bo")
    press(page, "Authorize")
    page.get_by_label("Authenticator code").fill(totp_code(page.locator("#secret").inner_text()))
    press(page, "Turn it on")
    press(page, "Continue", "link")
    press(page, "Memories", "link")
    expect(page.get_by_text("Ana likes green tea")).to_be_visible()
