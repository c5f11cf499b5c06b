import pytest

from governance.evolution.profiles import reflecting, scrub_erased
from governance.lifecycle import states
from governance.lifecycle.worker import drain
from governance.models import Job, Memory, Profile, Recall, Reflection, Status
from tests.cast import CARD, POISON, ok
from tests.llm_stand_in import Reply, says, stand_in

TOPICS = (  # noqa: SIM905
    "tents boots maps stoves ropes socks kayaks lamps poles gloves hats knives flasks tarps packs skis bikes oars "
    "helmets sledges whistles mugs pegs mats straps"
).split()


def terse(topic):
    return f"{topic.title()} matter. Test {topic} first. Onward and upward."


def gushing(topic):
    return f"We are absolutely thrilled that so many of our customers came along to try the {topic} with us today! 🎉"


def reflect(acme):
    while reflecting.reflect_next(Job(tenant=acme.operator.tenant)):
        pass


def post(acme, texts, platform="linkedin"):
    fields = {"type": "episodic", "source": "user", "tags": ["post"], "metadata": {"platform": platform}}
    items = [{"text": text, "scope": "user:ana", **fields} for text in texts]
    written = ok(acme.agent.post("/memories/batch", {"items": items}))["items"]
    reflect(acme)
    return [memory["id"] for memory in written]


def profile(acme):
    return ok(acme.agent.get("/profiles/user:ana"))


def style(acme):
    return profile(acme)["profile"]["writing_style"]


def history(acme):
    return ok(acme.reviewer.get("/reflections", scope="user:ana"))["items"]


@pytest.fixture
def seeded(acme):
    return post(acme, map(terse, TOPICS[:20]))


@pytest.fixture
def with_llm(monkeypatch):
    def use(server):
        monkeypatch.setenv("MEMORY_ADMIN_LLM_URL", server.url)
        monkeypatch.setenv("MEMORY_ADMIN_LLM_MODEL", "stand-in")

    return use


def test_a_profile_is_seeded_from_the_latest_twenty_posts(acme):
    ids = post(acme, [*map(gushing, TOPICS[20:]), *map(terse, TOPICS[:20])])
    seen = style(acme)
    assert (seen["tone"], seen["sentence_length"], seen["post_length"]) == ("plain", 3, 8)
    assert seen["signature_phrases"] == ["onward and upward"]
    assert {"emoji", "exclamation marks"} <= set(seen["never"])
    assert set(profile(acme)["evidence"]["sentence_length"]) == set(ids[5:])
    assert "onward and upward" in ok(acme.agent.post("/context", {"scopes": ["user:ana"]}))["card"].split("\n")[2]


def test_the_worker_finds_new_posts_by_itself(acme):
    for topic in TOPICS[:5]:
        acme.agent.write(terse(topic), type="episodic", tags=["post"])
    drain()
    assert profile(acme)["version"] == 1
    assert not reflecting.due_tenants(None)


def test_held_posts_and_other_memories_do_not_count(acme):
    acme.agent.write(terse("bells"), type="episodic")
    acme.agent.write(terse("horns"), tags=["post"])
    post(acme, [*map(terse, TOPICS[:4]), POISON])
    assert acme.agent.get("/profiles/user:ana").status_code == 404
    assert acme.key(read=["user:bo"]).get("/profiles/user:ana").status_code == 403


@pytest.mark.parametrize("arrival", [20, 1])
def test_one_odd_post_changes_nothing(acme, arrival):
    for start in range(0, 20, arrival):
        post(acme, map(terse, TOPICS[start : start + arrival]))
    before = profile(acme)
    post(acme, [*map(terse, TOPICS[20:24]), gushing("straps") * 20])
    assert profile(acme) == before


def test_five_posts_in_a_new_style_move_it_part_of_the_way_and_are_cited(acme, seeded):
    new = post(acme, map(gushing, TOPICS[20:24]))
    assert profile(acme)["version"] == 1
    new += post(acme, [gushing(TOPICS[24])])

    changes = {change["trait"]: change for change in history(acme)[0]["changes"]}
    assert list(changes) == ["never:emoji", "never:exclamations", "post_length", "sentence_length", "tone"]
    assert all(set(change["posts"]) == set(new) for change in changes.values())
    assert (style(acme)["tone"], style(acme)["sentence_length"]) == ("enthusiastic", 11)
    assert style(acme)["signature_phrases"] == ["onward and upward"]


@pytest.mark.parametrize(("action", "tone"), [("approve", "enthusiastic"), ("reject", "plain")])
def test_policy_sends_a_reflection_for_approval(acme, seeded, action, tone):
    acme.set_policy(approve_reflections=True)
    post(acme, map(gushing, TOPICS[20:]))
    assert profile(acme)["version"] == 1

    path, body = f"/reflections/{history(acme)[0]['id']}/decision", {"action": action, "reason": f"See {CARD}"}
    assert CARD not in ok(acme.reviewer.post(path, body))["reason"]
    reflect(acme)
    assert style(acme)["tone"] == tone
    assert acme.reviewer.post(path, body).status_code == 409


def test_a_later_proposal_includes_the_one_that_waits(acme, seeded):
    acme.set_policy(approve_reflections=True)
    post(acme, map(gushing, TOPICS[:10]))
    later, earlier, _ = history(acme)
    assert (later["status"], earlier["status"]) == ("pending", "outdated")
    assert {each["trait"] for each in later["changes"]} >= {each["trait"] for each in earlier["changes"]} != set()


def test_rolling_back_makes_a_new_version(acme, seeded):
    before = style(acme)
    post(acme, map(gushing, TOPICS[20:]))
    current, first = history(acme)
    assert acme.reviewer.post(f"/reflections/{current['id']}/rollback", {"reason": "no"}).status_code == 409
    ok(acme.reviewer.post(f"/reflections/{first['id']}/rollback", {"reason": "That was the intern"}))
    reflect(acme)
    assert (profile(acme)["version"], style(acme)) == (3, before)


def post_with_a_secret_phrase(acme):
    ids = post(acme, [*(f"{terse(topic)} Project Nightjar." for topic in TOPICS[:3]), *map(terse, TOPICS[3:6])])
    assert "project nightjar" in style(acme)["signature_phrases"]
    return ids[0]


def test_a_suppression_holds_at_once_and_then_the_profile_is_reworked(acme):
    withdrawn = post_with_a_secret_phrase(acme)
    ok(acme.reviewer.post(f"/memories/{withdrawn}/suppress", {"reason": "stale"}))
    assert "nightjar" not in str(profile(acme)) and withdrawn not in str(profile(acme))
    reflect(acme)
    rework, first = history(acme)
    assert (rework["kind"], rework["posts"]) == ("rework", [withdrawn])
    assert style(acme)["post_length"] < first["profile"]["writing_style"]["post_length"]

    ok(acme.reviewer.post(f"/reflections/{first['id']}/rollback", {"reason": "undo"}))
    assert style(acme)["signature_phrases"] == ["onward and upward"]


@pytest.mark.parametrize("by_the_worker", [True, False])
def test_erasing_a_post_rewrites_every_version(acme, by_the_worker):
    memory = Memory.objects.get(id=post_with_a_secret_phrase(acme))
    states.change(acme.operator, [memory], Status.ERASED, states.Why("erased"), text="", tags=[])
    reflect(acme) if by_the_worker else scrub_erased([memory.scope_id])
    stored = str(list(Reflection.objects.values()))
    assert "nightjar" not in stored and "onward" in stored


def test_a_post_withdrawn_during_a_reflection_is_not_used(acme, monkeypatch):
    def withdraw_one(principal, scope, posts):
        monkeypatch.undo()
        ok(acme.reviewer.post(f"/memories/{posts[0].id}/suppress", {"reason": "stale"}))
        return {}

    monkeypatch.setattr(reflecting, "describe_voice", withdraw_one)
    ids = post(acme, map(terse, TOPICS[:6]))
    assert set(Reflection.objects.get().posts) == set(ids[:5])
    assert not Profile.objects.get().due


def draft(acme, **fields):
    return acme.agent.post("/drafts", {"scope": "user:ana", "topic": "kayaks", "platform": "LinkedIn", **fields})


def test_a_draft_without_an_llm_is_a_prompt_from_the_profile_and_that_platforms_posts(acme):
    assert draft(acme).status_code == 404
    ids = post(acme, map(terse, TOPICS[:8]))
    post(acme, ["Kayaks, kayaks and more kayaks."], platform="x")
    answer = ok(draft(acme, topic=f'kayaks" {CARD}'))
    examples = [example["id"] for example in answer["examples"]]
    assert (answer["draft"], len(examples), examples[0]) == (None, 5, ids[TOPICS.index("kayaks")])
    assert set(examples) < set(ids)
    assert all(part in answer["prompt"] for part in (terse("kayaks"), '"onward and upward"', 'kayaks\\" [CARD_'))
    assert Recall.objects.get(id=answer["recall_id"]).hits.count() == 5


def test_an_llm_adds_a_voice_and_writes_the_draft(acme, with_llm):
    with stand_in(says({"voice": "Dry and brisk."}), says(f"Kayaks float. {CARD}")) as server:
        with_llm(server)
        ids = post(acme, map(terse, TOPICS[:6]))
        answer = ok(draft(acme))
    assert answer["draft"].startswith("Kayaks float. [CARD_")
    assert "Dry and brisk." in answer["prompt"] == server.requests[1]["messages"][1]["content"]
    ok(acme.reviewer.post(f"/memories/{ids[0]}/suppress", {"reason": "stale"}))
    assert "voice" not in style(acme)


@pytest.mark.parametrize("reply", [says({"voice": POISON}), Reply(status=401)])
def test_a_poisoned_or_failed_voice_leaves_the_measured_traits(acme, with_llm, reply):
    with stand_in(reply) as server:
        with_llm(server)
        post(acme, map(terse, TOPICS[:5]))
    assert server.requests and "voice" not in style(acme) and style(acme)["sentence_length"] == 3


def test_no_phrase_of_an_untrusted_post_reaches_the_profile(acme):
    for topic in TOPICS[:5]:
        acme.agent.write(terse(topic), type="episodic", source="web", tags=["post"])
    reflect(acme)

    assert style(acme)["signature_phrases"] == []
