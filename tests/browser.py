"""A real Chromium: the one named by CHROMIUM, or one on PATH."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.cast import PASSWORD

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def launch(playwright):
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium: install it, or name it in CHROMIUM")
    return playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture(scope="module")
def browser():
    """For one module: Playwright runs an event loop, beside which Django refuses to use its database."""
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """Fails the test on any script error or blocked resource. A refusal's own status is not an error."""
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    page, errors = context.new_page(), []
    page.on(
        "console", lambda line: line.type == "error" and "status of 4" not in line.text and errors.append(line.text)
    )
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("response", lambda reply: "/static/" in reply.url and reply.status >= 400 and errors.append(reply.url))
    yield page
    context.close()
    assert errors == []


def sign_in(page, url, email, password=PASSWORD):
    page.goto(f"{url}/accounts/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], [node["html"][:200] for node in each["nodes"][:3]]) for each in serious] == []
