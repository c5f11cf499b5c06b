import shlex

import pytest
from playwright.sync_api import expect

from memory_admin.client import Client, Refused
from tests.browser import assert_accessible
from tests.cast import PASSWORD
from tests.client.helpers import SUSHI


def test_an_admin_makes_a_key_and_sees_its_first_write(page, served):
    user = "<b>ana</b>"
    page.goto(f"{served.url}/connect/")
    page.get_by_label("Email").fill(served.emails["admin"])
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("User to try it with").fill("*")
    page.get_by_role("button", name="Make the key").click()
    expect(page.locator(".errorlist")).to_contain_text("no *")

    page.get_by_label("User to try it with").fill(user)
    page.get_by_role("button", name="Make the key").click()
    expect(page.locator("#arrival")).to_contain_text("Waiting")
    expect(page.locator("#snippet-python")).to_contain_text(f'"user:{user}"')
    assert_accessible(page)

    url, key = (word.partition("=")[2] for word in shlex.split(page.inner_text("#settings")) if "=" in word)
    with pytest.raises(Refused, match="No grant"):
        Client(url, key).remember(SUSHI, "user:another")
    Client(url, key).remember(SUSHI, f"user:{user}")
    expect(page.locator("#arrival")).to_contain_text(SUSHI, timeout=30_000)
