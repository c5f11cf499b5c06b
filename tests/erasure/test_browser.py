from playwright.sync_api import expect

from tests.browser import assert_accessible, sign_in


def test_an_admin_changes_the_policy_after_a_dry_run(served, page):
    with served.api() as api:
        memory = api.post("/memories", json={"text": "My badge is BDG12345", "scope": "user:bo"}).json()
        sign_in(page, served.url, served.emails["admin"])
        page.goto(f"{served.url}/policy/edit/")
        page.get_by_label("Your own patterns").fill("badge = BDG(")
        page.get_by_role("button", name="See a dry run").click()
        expect(page.get_by_role("alert").filter(has_text="not valid")).to_be_visible()

        page.get_by_label("Your own patterns").fill(r"badge = BDG\d{5}")
        page.get_by_role("button", name="See a dry run").click()
        expect(page.get_by_text("more redacted")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Save this policy").click()
        expect(page.get_by_text("Version 2 is in force")).to_be_visible()
        served.wait_for_jobs()

        assert api.get(f"/memories/{memory['id']}").json()["text"].startswith("My badge is [BADGE_")


def test_an_admin_erases_a_person_after_a_preview_and_gets_a_receipt(served, page):
    with served.api() as api:
        for text, scope in (("I like sushi", "user:zed"), ("Lunch with Zed Okoro on Friday", "user:cy")):
            api.post("/memories", json={"text": text, "scope": scope})
        sign_in(page, served.url, served.emails["admin"])
        page.goto(f"{served.url}/erasures/new/")
        page.get_by_label("Scope", exact=True).fill("user:zed")
        page.get_by_label("Names").fill("Zed Okoro")
        page.get_by_role("button", name="Preview the erasure").click()
        expect(page.get_by_text("Lunch with Zed Okoro")).to_be_visible()
        assert_accessible(page)

        page.get_by_label("Reason").fill("Ticket 7")
        page.get_by_label("This cannot be undone").fill("erase")
        page.get_by_role("button", name="Erase for good").click()
        expect(page.get_by_role("link", name="Signed receipt")).to_be_visible(timeout=60_000)

        assert api.get("/memories", params={"scope": "user:cy"}).json()["items"] == []
