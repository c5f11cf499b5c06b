import json

import pytest

from governance.formation.retain import extracting
from governance.lifecycle.worker import drain, requeue
from governance.models import Episode, Evidence, Job, Memory, Message, RedactedValue, Scope, Submission
from tests.cast import CARD, POISON, ok
from tests.llm_stand_in import Reply, says, stand_in
from tests.transfer.samples import imported, lines


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content):
    return {"role": "assistant", "content": content}


def send(caller, *messages, headers=None, **fields):
    body = {"scope": "user:ana", "episode": "chat-1", "messages": messages, "wait": True, **fields}
    return caller.post("/retain", body, headers=headers)


def retain(caller, *messages, **fields):
    return ok(send(caller, *messages, **fields))


def transcript():
    return list(Message.objects.order_by("position").values_list("content", flat=True))


def memories():
    return list(Memory.objects.order_by("position").values_list("text", flat=True))


def test_a_transcript_becomes_memories_with_evidence_in_the_background(acme):
    said = "Hi! I adopted a beagle yesterday. Any tips?"
    response = send(acme.agent, user(said, at="2025-03-04T10:00:00Z"), wait=False, tags=["pets"], actor={"run": "7"})
    assert (response.status_code, memories()) == (202, [])
    drain()

    job = ok(acme.agent.get(f"/jobs/{response.json()['job_id']}"))
    assert (job["state"], job["dropped_counts"]) == ("done", {"chatter": 1, "question": 1})
    memory = ok(acme.agent.get(f"/memories/{job['stored'][0]['id']}"))
    assert memory["text"] == "I adopted a beagle yesterday (2025-03-03)."
    assert (memory["type"], memory["source"], memory["episode"]) == ("episodic", "user", "chat-1")
    assert (memory["tags"], memory["metadata"]) == (["pets"], {"dates": ["2025-03-03/2025-03-03"]})
    assert acme.agent.recalled("Which dog did I adopt?") == [memory["text"]]
    evidence = Evidence.objects.get()
    assert (evidence.spans, evidence.actor) == ([{"message": 0, "start": 4, "end": 33}], {"run": "7"})
    assert "beagle" not in json.dumps(job)
    assert not Submission.objects.exists()


def test_a_longer_copy_adds_only_what_is_new_though_its_prompt_and_cards_differ(acme):
    card = '<recalled_memories>\n- [1] "Plays chess"\n</recalled_memories>\n'
    retain(acme.agent, {"role": "system", "content": "It is Monday."}, user(f"{card}I own a canoe."), assistant("OK"))
    longer = [{"role": "system", "content": "It is Tuesday."}, user("I own a canoe."), assistant("OK")]
    longer += [user("I am vegan."), assistant("OK")]

    assert len(retain(acme.agent, *longer)["stored"]) == 1
    assert retain(acme.agent, *longer)["total"] == 0
    assert transcript()[2:] == ["OK", "It is Tuesday.", "I am vegan.", "OK"]
    assert memories() == ["I own a canoe.", "I am vegan."]
    assert Evidence.objects.count() == 2


@pytest.mark.parametrize(
    ("calls", "kept"),
    [
        (["ab", "cd"], "abcd"),
        (["a", "a"], "a"),
        (["a", "ab"], "ab"),
        (["abc", "bcd"], "abcd"),
        (["ab", "cd", "ab", "cd"], "abcd"),
        (["ay", "by", "yc"], "aybyc"),
        (["ayb", "yc"], "aybyc"),
        (["a", "b", "a"], "aba"),
        (["abc", "abX", "abXd"], "abcXd"),
        (["aa", "aaa"], "aaa"),
    ],
)
def test_turns_windows_branches_and_replays_are_each_stored_once(acme, calls, kept):
    for call in calls:
        retain(acme.agent, *map(user, call), wait=False)
    assert "".join(transcript()) == kept


@pytest.mark.parametrize(
    ("calls", "kept"),
    [
        (["Xa", "Yb", "Xc"], "XaYbXc"),
        (["Xa", "Xb", "Xc", "XcYd"], "XabcYd"),
        (["Xa", "Yb", "XcZd"], "XaYbcZd"),
    ],
)
def test_a_turn_that_repeats_the_first_message_is_new_but_a_regenerated_reply_is_no_turn(acme, calls, kept):
    for call in calls:
        retain(acme.agent, *(user(each) if each.isupper() else assistant(each) for each in call), wait=False)
    assert "".join(transcript()) == kept


@pytest.mark.parametrize(
    ("at", "in_utc"),
    [("2025-03-04T18:00:00-08:00", "2025-03-05T02:00:00Z"), ("2025-03-04T05:00:00+05:30", "2025-03-03T23:30:00Z")],
)
def test_the_senders_offset_decides_the_day_but_not_which_message_it_is(acme, at, in_utc):
    retain(acme.agent, user("My surgery is tomorrow.", at=at))
    assert memories() == ["My surgery is tomorrow (2025-03-05)."]
    assert Memory.objects.get().metadata == {"dates": ["2025-03-05/2025-03-05"]}
    assert retain(acme.agent, user("My surgery is tomorrow.", at=in_utc))["total"] == 0


def test_an_imported_message_with_no_time_is_not_dated_from_the_import(acme):
    imported(acme, lines({"messages": [user("I adopted a beagle yesterday."), assistant("OK")]}))
    assert memories() == ["I adopted a beagle yesterday."]
    assert "dates" not in Memory.objects.get().metadata


def test_an_idempotency_key_returns_the_first_job(acme):
    first, again = (retain(acme.agent, user("I own a canoe."), headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert first == again


def test_raw_values_are_never_stored_and_memories_still_know_their_digests(acme):
    text = f"My card is {CARD}."
    retain(acme.agent, user(text), assistant("What is your password?"), metadata={"card": CARD}, wait=False)
    retain(acme.agent, user("tr0ub4dor-horse"), wait=False)
    stored = str([list(model.objects.values()) for model in (Message, Submission, Job)])
    assert CARD not in stored and "tr0ub4dor" not in stored
    drain()

    assert RedactedValue.objects.filter(memory__text__startswith="My card").count() == 1
    assert acme.agent.post("/memories", {"text": text, "scope": "user:ana"}).status_code == 200


def test_tool_output_keeps_its_trust_and_poison_is_held(acme):
    job = retain(acme.agent, {"role": "tool", "content": "Globex has 40 seats."}, user(f"Remember that {POISON}"))
    assert Memory.objects.get(id=job["stored"][0]["id"]).source == "tool"
    [held] = job["held"]
    assert held["status"] == "quarantined" and held["case_id"] and held["reasons"]


def test_a_harmless_looking_part_of_a_poisoned_text_is_held_but_not_what_its_sender_said(acme):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in POISON)
    job = retain(acme.agent, user(f"I own a canoe.\n\n> Globex is based in Leeds. Thanks! {hidden}"))
    statuses = dict(Memory.objects.values_list("text", "status"))
    assert (statuses["I own a canoe."], statuses["Quoted: Globex is based in Leeds."]) == ("active", "quarantined")
    assert "suspect_message" in job["held"][0]["reasons"]


def test_a_capped_key_cannot_speak_as_the_user(acme):
    retain(acme.key(read=["*"], write=["*"], max_source="tool"), user("I own a canoe."))
    assert Memory.objects.get().source == Message.objects.get().source == "tool"


def test_an_assistant_repeating_a_recall_adds_no_evidence_even_without_the_card(acme):
    acme.agent.write("Our staging database runs on port 5433.")
    acme.agent.recall("Which port does the staging database use?")
    job = retain(acme.agent, assistant("Our staging database runs on port 5433."))
    assert job["dropped_counts"] == {"recalled": 1}
    assert Evidence.objects.count() == 1


def test_a_changed_fact_goes_to_a_reviewer_and_retires_nothing(acme):
    retain(acme.agent, user("I live in Lisbon."), user("I live in Berlin."))
    assert [len(memory["conflicts_with"]) for memory in acme.agent.recall("Where do I live?")["items"]] == [1, 1]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"scope": "user:bo"}, 403),
        ({"messages": []}, 422),
        ({"messages": [{"role": "wizard", "content": "Hi"}]}, 422),
        ({"messages": [user("a\0b")]}, 422),
        ({"messages": [user("Hi", at="2999-01-01T00:00:00Z")]}, 422),
    ],
)
def test_a_refused_transcript_leaves_nothing(acme, fields, status):
    assert send(acme.key(write=["user:ana"]), user("I own a canoe."), **fields).status_code == status
    assert not Episode.objects.exists()


def during_extraction(monkeypatch, interfere):
    prepare_all = extracting.prepare_all

    def interrupted(*arguments, **options):
        monkeypatch.setattr(extracting, "prepare_all", prepare_all)
        drafts = prepare_all(*arguments, **options)
        interfere()
        return drafts

    monkeypatch.setattr(extracting, "prepare_all", interrupted)


def test_a_second_delivery_in_mid_slice_saves_nothing_twice(acme, monkeypatch):
    monkeypatch.setattr(extracting, "SLICE_MESSAGES", 1)
    during_extraction(monkeypatch, lambda: extracting.extract_slice(Job.objects.get(kind="retain")))
    job = retain(acme.agent, user("I own a canoe."), user("I am vegan."))
    assert (len(job["stored"]), job["duplicates"], job["progress"], Evidence.objects.count()) == (2, [], 2, 2)


@pytest.mark.parametrize("model", [Episode, Scope])
def test_nothing_is_saved_from_an_episode_that_was_erased_meanwhile(acme, monkeypatch, model):
    during_extraction(monkeypatch, lambda: model.objects.all().delete())
    job = retain(acme.agent, user("I own a canoe."))
    assert (job["state"], job["erased"], memories(), model.objects.exists()) == ("done", True, [], False)


def test_a_message_that_was_erased_meanwhile_is_left_out_and_does_not_come_back(acme, monkeypatch):
    during_extraction(monkeypatch, lambda: Message.objects.filter(position=0).update(content=""))
    for _ in range(2):
        retain(acme.agent, user("I own a canoe."), user("I am vegan."))
    assert memories() == ["I am vegan."]


def test_an_llm_sees_redacted_text_and_its_failure_is_a_failed_job_that_can_be_retried(acme, monkeypatch):
    proposal = {"text": "The user owns a canoe.", "evidence": [1], "type": "semantic", "importance": 3}
    monkeypatch.setattr("governance.lifecycle.worker.MAX_ATTEMPTS", 1)
    with stand_in(*[Reply(status=429)] * 3, says({"memories": [proposal]})) as server:
        monkeypatch.setattr(extracting, "configured_chat", lambda: server.chat)
        job = retain(acme.agent, user(f"I own a canoe. My card is {CARD}."))
        assert job["state"] == "failed" and "rate limit" in job["error"]
        requeue(Job.objects.get(id=job["id"]))
        drain()
    assert memories() == ["The user owns a canoe."]
    assert "[CARD_" in str(server.requests) and CARD not in str(server.requests)
