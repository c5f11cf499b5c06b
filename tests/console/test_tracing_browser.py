import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible, sign_in
from tests.cast import ok


@pytest.fixture
def agent(served, page):
    sign_in(page, served.url, served.emails["reviewer"])
    with served.api() as api:
        yield api


def write(agent, text, scope, **fields):
    return ok(agent.post("/memories", json={"text": text, "scope": scope, **fields}))


def recalled(agent, query, scope, **fields):
    answer = ok(agent.post("/recall", json={"query": query, "scopes": [scope], **fields}))
    return [hit["text"] for hit in answer["items"]]


def confirm(page, button, reason="Checked"):
    page.get_by_label("Reason").fill(reason)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_suppress_and_restore_by_keyboard(page, served, agent):
    text, scope = "<b>Ana</b> likes sushi, وتحب الشاي", "user:keys"
    page.goto(f"{served.url}/memories/{write(agent, text, scope)['id']}/")
    with page.expect_navigation():
        page.keyboard.press("s")
    assert_accessible(page)
    page.get_by_label("Bring it back on").fill(f"{datetime.now(UTC) + timedelta(days=3):%Y-%m-%d}")
    page.get_by_label("Out of date").press("Space")
    page.keyboard.press("Tab")
    page.keyboard.type("She <i>said</i> so")
    with page.expect_navigation():
        page.get_by_role("button", name="Suppress").press("Enter")
    expect(page.locator("#standing")).to_contain_text("It returns on")
    assert recalled(agent, "sushi", scope) == []

    write(agent, text, scope)
    page.reload()
    expect(page.locator(".statement")).to_have_text(text)
    expect(page.locator("#blocked")).to_contain_text("1 repeat")
    expect(page.locator("#history")).to_contain_text("She <i>said</i> so")
    assert_accessible(page)
    with page.expect_navigation():
        page.keyboard.press("r")
    confirm(page, "Restore")
    assert recalled(agent, "sushi", scope) == [text]


def test_promote_then_move_narrower_and_wider(page, served, agent):
    text = "A release needs two approvals"
    page.goto(f"{served.url}/memories/{write(agent, text, 'workflow:ship', type='working')['id']}/")
    page.get_by_role("link", name="Promote").click()
    confirm(page, "Promote")
    for scope in ("agent:shipper", "team:platform"):
        page.get_by_role("link", name="Move m").click()
        page.get_by_label("New scope").fill(scope)
        confirm(page, "Move")
    expect(page.get_by_role("link", name="Open the approval case")).to_be_visible()
    assert recalled(agent, "release", "agent:shipper", types=["semantic"]) == [text]
    assert recalled(agent, "release", "team:platform") == []

    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    page.locator(".node", has_text="workflow:ship").click()
    expect(page.locator("#history")).to_contain_text("Promoted")


def test_edit_by_keyboard_then_undo(page, served, agent):
    text, scope = "Ana lives in Lisbn\nwith </textarea> her cat", "user:edits"
    fact = {"subject": "<b>Ana</b>", "predicate": "lives in", "object": "Lisbon"}
    page.goto(f"{served.url}/memories/{write(agent, text, scope, facts=[fact])['id']}/")
    with page.expect_navigation():
        page.keyboard.press("e")
    assert_accessible(page)
    expect(page.get_by_text("<b>Ana</b> lives in Lisbon")).to_be_visible()
    confirm(page, "Save")
    expect(page.get_by_text("The text is unchanged.")).to_be_visible()

    corrected = page.get_by_label("New text").input_value().replace("Lisbn", "Lisbon")
    page.get_by_label("New text").fill(corrected)
    confirm(page, "Save")
    assert recalled(agent, "Ana's cat", scope) == [text.replace("Lisbn", "Lisbon")]
    page.get_by_role("link", name="Undo").click()
    confirm(page, "Undo")
    assert recalled(agent, "Ana's cat", scope) == [text]


def test_from_a_recall_to_the_words_that_were_said(page, served, agent):
    messages = [{"role": "user", "content": "Hello there! I am allergic to peanuts."}]
    ok(agent.post("/retain", json={"scope": "user:trail", "episode": "chat-7", "messages": messages, "wait": True}))
    recalled(agent, "Any allergy to peanuts?", "user:trail")
    page.goto(f"{served.url}/recalls/")
    page.get_by_role("link", name="Any allergy to peanuts?").click()
    page.get_by_role("link", name="allergic to peanuts").click()
    expect(page.locator("#exposure")).to_contain_text("Any allergy to peanuts?")
    page.get_by_role("link", name="Message 1").click()
    expect(page.locator("#message-0 mark")).to_contain_text("allergic to peanuts")
    assert_accessible(page)
    page.locator("#message-0").get_by_role("link", name="allergic to peanuts").click()
    page.locator("#facts").get_by_role("link", name="peanuts").click()
    expect(page.locator("#timeline")).to_contain_text("allergic_to")


def test_an_incident_is_previewed_run_reported_and_undone(page, served, agent):
    text, scope = "The Ember stove is safe to sell again", "agent:buyer"
    write(agent, text, scope, episode="feed-9")
    recalled(agent, "Ember stove", scope, actor={"end_user": "imogen"})
    page.goto(f"{served.url}/incidents/")
    page.get_by_role("link", name="New incident").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("main")).to_contain_text("Choose at least one condition")
    page.get_by_label("Episode").fill("feed-9")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#audience")).to_contain_text("imogen")
    assert_accessible(page)

    page.get_by_label("Harmful").check()
    confirm(page, "Suppress all", "The feed was tampered with")
    assert recalled(agent, "Ember stove", scope) == []
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Report (JSON)").click()
    assert [memory["text"] for memory in json.loads(download.value.path().read_text())["memories"]] == [text]

    page.get_by_role("link", name="Undo").click()
    confirm(page, "Undo the incident")
    assert recalled(agent, "Ember stove", scope) == [text]


def test_a_large_preview_is_counted_after_the_page_arrives(page, served, agent):
    writes = [
        {"text": f"Bay {number % 2} is full", "scope": "agent:flood", "episode": "flood"} for number in range(501)
    ]
    ok(agent.post("/memories/batch", json={"items": [*writes, writes[0] | {"text": "The yard is empty"}]}))
    page.goto(f"{served.url}/incidents/new/?episode=flood")
    expect(page.locator("#figures")).not_to_contain_text("Still counting", timeout=30_000)
    expect(page.locator("#figures strong").first).to_have_text("3")
    expect(page.locator("#reach")).to_contain_text("The yard is empty")


def test_the_lab_explains_an_answer(page, served, agent):
    period = {"observed_at": "2020-01-01T00:00:00Z", "valid_to": "2021-01-01T00:00:00Z"}
    old = write(agent, "The storefront uses npm", "agent:lab", **period)
    page.goto(f"{served.url}/memories/{old['id']}/")
    page.get_by_role("link", name="Test it in the recall lab").click()
    page.get_by_label("Question").fill("Does the storefront use npm?")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("It expired on 2021-01-01")
    page.get_by_label("As of (UTC)").fill("2020-06-01T12:00")
    page.get_by_role("button", name="Ask").click()
    expect(page.locator("#card")).to_contain_text(old["text"])
    expect(page.locator("#hits .shares")).to_contain_text("Meaning")
    assert_accessible(page)
