from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from governance.lifecycle.worker import drain
from governance.models import ReviewCase
from tests.cast import ok
from tests.field.helpers import stating
from tests.review.queues import case_of, decide


def uses(cast, tool, month, **fields):
    facts = [{"subject": "The shop", "predicate": "package_manager", "object": tool, "single_valued": True}]
    text = f"The shop's package manager is {tool}"
    return cast.agent.write(text, facts=facts, observed_at=f"2026-{month:02}-01T00:00:00Z", **fields)


def answer(cast, month=None):
    as_of = {"as_of": f"2026-{month:02}-15T00:00:00Z"} if month else {}
    return [text.split()[-1] for text in cast.agent.recalled("Which package manager does the shop use?", **as_of)]


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


@pytest.mark.parametrize("last", ["yarn", "npm"])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_timeline_is_the_same_in_any_order_of_arrival(acme, order, last):
    history = [("npm", 2), ("pnpm", 4), (last, 6)]
    for index in order:
        uses(acme, *history[index])

    assert [answer(acme, month) for month in (1, 2, 4, 6, None)] == [[], ["npm"], ["pnpm"], [last], [last]]
    assert not ReviewCase.objects.filter(status="open").exists()


def test_going_back_to_an_earlier_value_is_a_third_memory(acme):
    first, second, third = uses(acme, "npm", 2), uses(acme, "pnpm", 4), uses(acme, "npm", 6)
    superseded = ok(acme.agent.get(f"/memories/{first['id']}"))

    assert len({first["id"], second["id"], third["id"]}) == 3
    assert (superseded["status"], superseded["superseded_by"]) == ("superseded", second["id"])
    assert superseded["valid_to"] == "2026-04-01T00:00:00Z"


def test_a_write_that_arrives_late_is_answered_as_superseded(acme):
    uses(acme, "pnpm", 4)

    assert uses(acme, "npm", 2)["status"] == "superseded"


def test_suppressing_the_successor_revives_its_predecessor(acme):
    uses(acme, "npm", 2)
    successor = uses(acme, "pnpm", 4)

    ok(acme.reviewer.post(f"/memories/{successor['id']}/suppress", {"reason": "wrong"}))
    assert answer(acme) == ["npm"]
    ok(acme.reviewer.post(f"/memories/{successor['id']}/restore", {"reason": "it was right"}))
    assert answer(acme) == ["pnpm"]


def test_a_less_trusted_source_opens_a_conflict_and_displaces_nothing(acme):
    trusted, rumour = uses(acme, "npm", 2, source="user"), uses(acme, "pnpm", 4, source="web")
    hits = acme.agent.recall("npm")["items"]

    assert [(hit["id"], hit["conflicts_with"]) for hit in hits] == [
        (rumour["id"], [trusted["id"]]),
        (trusted["id"], [rumour["id"]]),
    ]
    assert ReviewCase.objects.get().queue == "conflict"

    ok(acme.reviewer.post(f"/memories/{rumour['id']}/suppress", {"reason": "wrong"}))
    assert ReviewCase.objects.get().status == "closed"
    assert [hit["conflicts_with"] for hit in acme.agent.recall("npm")["items"]] == [[]]


def test_a_memory_with_only_some_facts_ended_goes_to_a_reviewer(acme):
    facts = [
        {"subject": "the shop", "predicate": "package manager", "object": "npm", "single_valued": True},
        {"subject": "the shop", "predicate": "language", "object": "TypeScript"},
    ]
    both = acme.agent.write("The shop is TypeScript on npm", facts=facts, observed_at="2026-01-01T00:00:00Z")
    uses(acme, "pnpm", 4)

    assert acme.agent.status_of(both) == "active"
    assert ReviewCase.objects.get().queue == "feedback"


def test_other_subjects_scopes_and_many_valued_facts_end_nothing(acme):
    def note(subject, value, scope="user:ana", single_valued=True):
        facts = [{"subject": subject, "predicate": "uses", "object": value, "single_valued": single_valued}]
        return acme.agent.write(f"{subject} uses {value}", scope, facts=facts)

    memories = [
        note("Ana", "vim"),
        note("Bo", "emacs"),
        note("Ana", "nano", "user:bo"),
        note("Cy", "tea", single_valued=False),
        note("Cy", "coffee", single_valued=False),
    ]

    assert {acme.agent.status_of(memory) for memory in memories} == {"active"}


def test_a_revived_memory_is_set_against_a_doubtful_value_that_came_while_it_was_superseded(acme):
    def write(town, year, source):
        return acme.agent.write(f"Bo lives in {town}", source=source, **stating("Bo", "lives_in", town, year))

    first, last = write("Lisbon", 2020, "user"), write("Oslo", 2024, "user")
    rumour = write("Porto", 2022, "web")
    ok(acme.reviewer.post(f"/memories/{last['id']}/suppress", {"reason": "wrong"}))

    assert case_of(acme, "conflict")["memory_ids"] == [first["id"], rumour["id"]]


def test_a_period_that_was_over_before_a_fact_began_does_not_end_it(acme):
    uses(acme, "pnpm", 4)
    uses(acme, "bower", 6, valid_from="2013-01-01T00:00:00Z", valid_to="2015-01-01T00:00:00Z")

    assert answer(acme) == answer(acme, 5) == ["pnpm"]
    assert acme.agent.recalled("package manager", as_of="2014-01-01T00:00:00Z")[0].endswith("bower")


def test_restating_the_present_does_not_call_off_a_planned_change(acme):
    uses(acme, "npm", 2)
    uses(acme, "pnpm", 4, valid_from=in_days(30))
    uses(acme, "npm", 6)

    assert answer(acme) == ["npm"]
    (later,) = acme.agent.recalled("package manager", as_of=in_days(31))
    assert later.endswith("pnpm")


def test_a_fact_that_a_repeat_adds_keeps_its_memory_from_ending(acme):
    first = uses(acme, "npm", 2)
    uses(acme, "pnpm", 4, valid_from=in_days(30))
    acme.agent.write(first["text"], **stating("The shop", "registry", "npmjs", 2026))

    assert ok(acme.agent.get(f"/memories/{first['id']}"))["valid_to"] is None


@pytest.mark.parametrize(
    "statements",
    [
        [("web", 2), ("user", 3)],
        [("web", 2), ("user", 2)],
        [("web", 1), ("user", 2), ("assistant", 3)],
        [("user", 2), ("assistant", 3)],
    ],
)
def test_a_fact_is_trusted_as_far_as_the_best_source_that_stated_it(acme, statements):
    for source, month in statements:
        uses(acme, "npm", month, source=source)
    uses(acme, "pnpm", 4, source="assistant")

    assert answer(acme) == ["pnpm", "npm"]
    assert case_of(acme, "conflict")["findings"][0]["rule"] == "less_trusted_source"


def test_a_fact_gains_no_trust_from_the_memory_that_it_is_added_to(acme):
    trusted = uses(acme, "npm", 2, source="user")
    carrier = acme.agent.write("The shop opens at six", source="user")
    acme.agent.write(carrier["text"], facts=stating("The shop", "package_manager", "pnpm", 2026)["facts"])
    assert case_of(acme, "conflict")["memory_ids"] == [trusted["id"], carrier["id"]]

    ok(acme.reviewer.post(f"/memories/{carrier['id']}/edit", {"text": "The shop opens at 6", "reason": "Shorter"}))
    assert acme.agent.status_of(trusted) == "active"


def test_a_subject_is_one_however_its_accents_are_encoded(acme):
    first = acme.agent.write("Zoë lives in Oslo", **stating("Zo\u00eb", "lives_in", "Oslo", 2020))
    acme.agent.write("Zoë lives in Bergen", **stating("Zoe\u0308", "lives_in", "Bergen", 2022))

    assert acme.agent.status_of(first) == "superseded"


def test_a_change_of_the_present_ends_it_though_another_was_planned(acme):
    uses(acme, "npm", 2)
    uses(acme, "pnpm", 4, valid_from=in_days(30))
    uses(acme, "yarn", 6)

    assert (answer(acme, 5), answer(acme)) == (["npm"], ["yarn"])


@pytest.mark.parametrize("months", [(3, 4), (4, 3)])
def test_a_finished_period_comes_between_neither_the_present_nor_a_plan(acme, months):
    uses(acme, "npm", 2, valid_from="2012-01-01T00:00:00Z")
    uses(acme, "bower", months[0], valid_from="2013-01-01T00:00:00Z", valid_to="2015-01-01T00:00:00Z")
    uses(acme, "pnpm", months[1], valid_from=in_days(30))
    assert answer(acme) == ["npm"]
    uses(acme, "npm", 6)

    (later,) = acme.agent.recalled("package manager", as_of=in_days(31))
    assert later.endswith("pnpm")


def test_keeping_a_newer_fact_that_has_yet_to_begin_keeps_the_older_until_then(acme):
    uses(acme, "npm", 2, source="user")
    uses(acme, "pnpm", 4, valid_from=in_days(30))
    ok(decide(acme.reviewer, case_of(acme, "conflict")["id"], "keep_newer"))

    assert answer(acme) == ["npm"]
    (later,) = acme.agent.recalled("package manager", as_of=in_days(31))
    assert later.endswith("pnpm")


def test_a_memory_ends_with_its_most_trusted_statement(acme):
    first = uses(acme, "npm", 1)
    for tool, month, source in [
        ("npm", 2, "user"),
        ("npm", 3, "assistant"),
        ("pnpm", 4, "assistant"),
        ("yarn", 6, "user"),
    ]:
        uses(acme, tool, month, source=source)

    assert ok(acme.agent.get(f"/memories/{first['id']}"))["valid_to"] == "2026-06-01T00:00:00Z"


def test_a_merge_keeps_the_fact_that_its_text_names(acme):
    trusted = uses(acme, "npm", 2, source="user")
    uses(acme, "pnpm", 4, source="web")
    ok(decide(acme.reviewer, case_of(acme, "conflict")["id"], "merge", text=f"{trusted['text']} for now"))

    (hit,) = acme.agent.recall("package manager")["items"]
    assert [fact["object"] for fact in hit["facts"]] == ["npm"]


@pytest.mark.parametrize("change", ["move", "rescan"])
def test_a_fact_about_a_redacted_subject_stays_on_its_timeline(acme, change):
    scope = "team:web" if change == "move" else "user:ana"
    first = acme.agent.write("The account is on Falcon7", scope, **stating("ana@example.com", "plan", "Falcon7", 2020))
    if change == "move":
        first = ok(acme.reviewer.post(f"/memories/{first['id']}/move", {"scope": "user:ana", "reason": "Hers"}))
    else:
        ok(acme.admin.request("PATCH", "/policy", {"rules": {"patterns": {"codename": r"Falcon\d"}}}))
        drain()
    acme.agent.write("The account is on Pro", **stating("ana@example.com", "plan", "Pro", 2022))

    assert acme.agent.status_of(first) == "superseded"
