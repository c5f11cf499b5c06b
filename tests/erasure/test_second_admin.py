import pytest

from governance.lifecycle.worker import drain
from tests.cast import ok
from tests.stored import tables_with


@pytest.fixture
def proposed(acme):
    """The path of an erasure that Ada has proposed with a key of hers."""
    acme.set_policy(second_person_erases=True)
    acme.agent.write("Lunch with Zed Okoro")
    ada = acme.key("admin", owner=acme.member("admin", "ada").user_id)
    erasure = ok(ada.post("/erasures", {"names": ["Zed Okoro"], "values": ["zed@okoro.example"], "reason": "asked"}))
    drain()
    assert erasure["state"] == "proposed"
    return f"/erasures/{erasure['id']}"


def test_nothing_goes_until_another_admin_confirms(acme, proposed):
    limited = acme.key("admin", read=["team:*"])
    assert acme.console("admin", "ada").post(f"{proposed}/confirm/", {"confirmation": "erase"}).status_code == 403
    assert [each.post(f"{proposed}/confirm").status_code for each in (acme.reviewer, limited)] == [403, 403]
    assert acme.agent.recalled("Lunch") == ["Lunch with Zed Okoro"]
    assert tables_with("zed@okoro") == []

    ok(acme.admin.post(f"{proposed}/confirm"))
    drain()

    assert tables_with("Okoro") == []
    assert ok(acme.auditor.get(proposed))["receipt"]["confirmed_by"] == acme.admin.principal.ref
    assert acme.admin.post(f"{proposed}/confirm").status_code == 409


def test_a_hold_placed_meanwhile_blocks_the_confirmation(acme):
    acme.set_policy(second_person_erases=True)
    memory = acme.agent.write("I like sushi")
    path = "/erasures/" + ok(acme.admin.delete(f"/memories/{memory['id']}"))["id"]
    ok(acme.admin.post("/holds", {"scope": "user:ana", "reason": "claim"}))

    assert acme.key("admin").post(f"{path}/confirm").status_code == 409
    assert (ok(acme.admin.get(path))["state"], acme.admin.status_of(memory)) == ("proposed", "active")


def test_a_declined_one_cannot_be_confirmed(acme, proposed):
    assert ok(acme.admin.post(f"{proposed}/decline"))["state"] == "declined"
    assert acme.admin.post(f"{proposed}/confirm").status_code == 409


def test_an_admin_cannot_delete_the_tenant_alone(acme):
    acme.set_policy(second_person_erases=True)

    assert acme.admin.delete("/tenant", {"slug": "acme"}).status_code == 409
