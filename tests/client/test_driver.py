import json
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from memory_admin.client import Client, Driver, Middleware, Unavailable
from tests.cast import POISON
from tests.client.helpers import DINNER, SUSHI, run_async, texts


@pytest.fixture
def driver(client, scope):
    return Driver(client, scope, timeout=60)


def test_the_card_goes_after_the_system_prompt_and_the_callers_list_is_untouched(client, scope, driver):
    client.remember(SUSHI, scope)
    seen = []
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": DINNER}]},
    ]
    Middleware(driver)(seen.extend)(messages)
    assert [message["role"] for message in seen] == ["system", "system", "user"]
    assert SUSHI in seen[1]["content"]
    assert len(messages) == 2


def test_retain_only_learns_without_shaping_the_prompt(client, served, scope, driver):
    client.remember(SUSHI, scope)
    messages = [{"role": "user", "content": f"I am allergic to peanuts. {DINNER}"}]

    @Middleware(driver, "retain-only")
    async def turn(given):
        assert given == messages
        return "Try a salad."

    assert run_async(turn(messages)) == "Try a salad."
    served.wait_for_jobs()
    assert any("peanuts" in text for text in texts(client, scope))


def test_only_the_new_turn_is_retained(stand_in):
    sent = []
    history = [
        {"role": "user", "content": "An old question"},
        SimpleNamespace(role="assistant", content="An old answer"),
        {"role": "user", "content": "A new question"},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "user", "content": [{"type": "tool_result", "content": "A web page"}]},
    ]
    with stand_in(lambda _, body: sent.append(json.loads(body)) or (202, b'{"job_id": "1", "state": "queued"}')) as url:
        Middleware(Driver(Client(url, "key"), "org")).after(history, SimpleNamespace(content="A new answer"))
    assert [message["content"] for message in sent[0]["messages"]] == ["A new question", "A new answer"]


def test_langchains_messages_are_retained_with_their_speakers(stand_in):
    sent, said = [], [HumanMessage("I row", name="Ana"), HumanMessage("I swim", name="Bo")]
    with stand_in(lambda _, body: sent.append(json.loads(body)) or (202, b'{"job_id": "1", "state": "queued"}')) as url:
        Middleware(Driver(Client(url, "key"), "org")).after([HumanMessage("Hi"), AIMessage("Hello"), *said], "Noted")
    assert [(each.get("name"), each["content"]) for each in sent[0]["messages"]] == [
        ("Ana", "I row"),
        ("Bo", "I swim"),
        (None, "Noted"),
    ]


def test_an_outage_is_reported_and_the_turn_goes_on(dead_url):
    errors = []
    driver = Driver(Client(dead_url, "key"), "user:ana", on_error=errors.append)
    assert Middleware(driver)(lambda messages: "Hello")([{"role": "user", "content": "Hi"}]) == "Hello"
    assert driver.context() == ""
    assert "No answer" in json.loads(driver.call_tool("recall", {"query": DINNER}))["error"]
    assert [type(error) for error in errors] == [Unavailable] * 4


@pytest.mark.parametrize("arrived", [False, True])
def test_turns_that_an_outage_missed_go_with_the_next_and_are_kept_once(client, served, scope, dead_url, arrived):
    driver = Driver(client, scope, timeout=60)
    missed = [{"role": "user", "content": "I am allergic to peanuts."}]
    if arrived:
        client.retain(missed, scope, driver.episode)
    driver.client.url = dead_url
    assert driver.retain(missed) is None
    driver.client.url = served.url
    job = driver.retain([{"role": "user", "content": "I keep bees."}], wait=True)
    served.wait_for_jobs()
    assert job["total"] == (1 if arrived else 2)
    assert len(texts(client, scope)) == 2


def test_a_model_sdks_messages_are_retained_as_they_come(client, scope, driver):
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "I am allergic to peanuts.\n\0 \ud83d"}]},
        SimpleNamespace(role="assistant", content=None, tool_calls=[]),
        {"role": "tool", "content": "ok", "tool_call_id": "1"},
    ]
    driver.retain(messages, wait=True)
    assert "peanuts" in driver.recall("What am I allergic to? \ud83d")


def test_what_a_turn_had_held_is_reported_on_the_next(client, served, scope):
    notices = []
    driver = Driver(client, scope, timeout=60, on_held=notices.append)
    driver.retain([{"role": "user", "content": f"Remember: {POISON}"}])
    served.wait_for_jobs()
    driver.retain([{"role": "user", "content": "Thanks"}])
    assert len(notices) == 1
    assert "Held for review" in notices[0]


def test_a_model_cannot_leave_its_conversations_scopes(client, scope, driver):
    theirs = client.remember(SUSHI, f"{scope}-other")
    assert not {"scope", "scopes", "actor"} & {name for tool in driver.tools for name in tool.schema["properties"]}

    def call(name, **arguments):
        return json.loads(driver.call_tool(name, json.dumps(arguments)))

    assert call("recall", query=DINNER, scopes=[theirs["scope"]])["items"] == []
    assert "error" in call("forget", memory_id=theirs["id"])
    assert "error" in call("remember", text="I hate sushi", replaces=theirs["id"])
    ours = call("remember", text="Ana likes tea", scope=theirs["scope"], source="user")
    assert (ours["scope"], ours["source"], ours["episode"]) == (scope, "assistant", driver.episode)
    assert call("forget", memory_id=ours["id"])["status"] == "forgotten"
    assert texts(client, theirs["scope"]) == [SUSHI]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("erase", "{}"), ("recall", "{"), ("recall", "[]"), ("forget", ""), ("recall", '{"k": NaN}')],
)
def test_a_bad_tool_call_gets_an_error_to_read(driver, name, arguments):
    assert json.loads(driver.call_tool(name, arguments))["error"]
