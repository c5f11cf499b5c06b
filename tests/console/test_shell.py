from django.urls import reverse

from governance.access.members import add_member


def test_every_page_in_the_sidebar_opens_in_an_empty_tenant(acme):
    for role, least in (("admin", 20), ("reviewer", 10), ("auditor", 5)):
        console = acme.console(role)
        sidebar = console.get("/", follow=True).context["navigation"]
        urls = [item["url"] for section in sidebar for item in section["items"]]

        assert len(urls) >= least
        assert {url: console.get(url).status_code for url in urls} == dict.fromkeys(urls, 200)


def test_one_switches_only_to_ones_own_tenants(acme, other):
    other.agent.write("I like ramen")
    console = acme.console("reviewer")

    assert console.post(reverse("switch-tenant"), {"tenant": "other"}).status_code == 404
    assert b"ramen" not in console.get(reverse("memory-list")).content
    add_member(other.operator, acme.member("reviewer").user, "reviewer")
    console.post(reverse("switch-tenant"), {"tenant": "other"})
    assert b"ramen" in console.get(reverse("memory-list")).content
