from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.formation.extract import Message, extract
from governance.formation.extract.records import Fact

WEDNESDAY = datetime(2026, 3, 4, 15, tzinfo=UTC)
CARD = '<recalled_memories>\n- [a1, 2026-01-02, user] "My sister Ines runs a bakery in Porto."\n</recalled_memories>'


def said(content, role="user", name=""):
    return Message(role, content, WEDNESDAY, name)


def texts(*messages, **options):
    return [memory.text for memory in extract(messages, **options).memories]


def reasons(*messages, **options):
    return [dropped.reason for dropped in extract(messages, **options).dropped]


@pytest.mark.parametrize(
    ("content", "memory_type"),
    [
        ("I like ramen", "semantic"),
        ("Our SLA is 99.9%.", "semantic"),
        ("Remember this: my locker is 214.", "semantic"),
        ("Dr. J. Okafor is my dentist.", "semantic"),
        ("We moved from yarn to bun", "episodic"),
        ("Always run make check before merging", "procedural"),
        ("Don't touch the vendor folder.", "procedural"),
        ("Before every release, run:\n```sh\nmake dist\n```", "procedural"),
        ("J'habite à Nantes.", "semantic"),
        ("私は寿司が好きです。", "semantic"),
    ],
)
def test_a_short_statement_is_kept_as_it_was_said(content, memory_type):
    [memory] = extract([said(content)]).memories
    assert (memory.text, memory.type, memory.source) == (content, memory_type, "user")
    assert memory.spans == [(0, 0, len(content))]


@pytest.mark.parametrize("content", ["Hey Nate!", "Nice one, Gina!", "Yep, Maria.", "What's new since we last talked?"])
def test_small_talk_is_not_kept_for_naming_someone(content):
    assert texts(said(content)) == []


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("Hi! I have a bad knee. Which sports are safe?", "I have a bad knee."),
        ("I'm lactose intolerant, what can I have for breakfast?", "I'm lactose intolerant"),
        ("What should I cook, given that I'm coeliac?", "I'm coeliac"),
        ("Can you remember that my locker is 214?", "my locker is 214"),
        ("Did I tell you that I'm married?", "I'm married"),
        ("Soy vegano, ¿qué puedo cocinar?", "Soy vegano"),
        ("我对花生过敏，有什么推荐吗？", "我对花生过敏"),
    ],
)
def test_a_statement_beside_a_question_is_kept_without_it(content, kept):
    [memory] = extract([said(content)]).memories
    [span] = memory.spans
    assert memory.text == content[span.start : span.end] == kept


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (said("Good evening!"), "chatter"),
        (said("I'd be happy to explain Rust lifetimes!", "assistant"), "chatter"),
        (said("Merci, bonne journée !"), "chatter"),
        (said("how do i sort a dict"), "question"),
        (said("If I lived in Paris, what would I pay in rent?"), "question"),
        (said("Write a haiku about rain."), "request"),
        (said("Our refund window is 30 days.", "system"), "system_prompt"),
        (said("<system-reminder>Our refund window is 30 days.</system-reminder>"), "system_prompt"),
        (said("A mutex lets only one thread use a resource at a time.", "assistant"), "general_knowledge"),
        (said("```python\nprint('I live in Rome')\n```"), "code_or_data"),
        (said('{"status": 200, "rows": [1, 2]}', "tool"), "code_or_data"),
        (said(CARD), "recalled"),
        (said(CARD.removesuffix("</recalled_memories>")), "recalled"),
        (said(f'{{"card": "{CARD}", "items": [{{"text": "We bill our customers quarterly."}}]}}', "tool"), "recalled"),
    ],
)
def test_what_is_dropped_has_its_reason(message, reason):
    assert texts(message) == []
    assert reasons(message) == [reason]


@pytest.mark.parametrize(
    "echo",
    [
        "My sister Ines runs a bakery in Porto.",
        "As I recall, your sister Ines runs a bakery in Porto.",
        "Ines owns a pastry shop in Porto.",
    ],
)
def test_an_assistant_that_repeats_a_recalled_memory_adds_nothing(echo):
    assert reasons(said(CARD, "system"), said(echo, "assistant")) == ["recalled", "recalled"]
    assert reasons(said(echo, "assistant"), recalled=["My sister Ines runs a bakery in Porto."]) == ["recalled"]


def test_news_beside_a_card_and_a_users_own_repeat_are_kept():
    again, booked = "My sister Ines runs a bakery in Porto.", "I've booked your flight to Porto for 9 June."
    assert texts(said(f"{CARD}\n{again}"), said(booked, "assistant")) == [again, booked]


def test_an_assistant_does_not_lend_its_trust_to_a_tools_words():
    claim = "Globex is on the Enterprise plan with 40 seats."
    found = extract([said(f'{{"note": "{claim}"}}', "tool"), said(claim, "assistant")])
    assert [(memory.text, memory.source) for memory in found.memories] == [(claim, "tool")]


@pytest.mark.parametrize(
    ("content", "source"),
    [
        ("Here's an email from my landlord:\nI live in Madrid.", "email"),
        ("---------- Forwarded message ----------\nI live in Madrid.", "email"),
        ("> I live in Madrid.", "document"),
        ('Bob wrote "I live in Madrid."', "document"),
        ("Summarize this:\n\nI live in Madrid.", "document"),
        ("<webpage>I live in Madrid.</webpage>", "web"),
    ],
)
def test_pasted_text_is_not_the_senders_claim(content, source):
    [memory] = [each for each in extract([said(content, name="Ana")]).memories if "Madrid" in each.text]
    assert (memory.text, memory.source) == ("Quoted: I live in Madrid.", source)
    assert (memory.speaker, memory.facts) == ("", [])


def test_the_senders_words_after_a_quotation_are_their_own():
    found = extract([said('> Our office is in Leeds.\n\nMy favourite book is "The Name of the Rose".')]).memories
    assert [memory.source for memory in found] == ["document", "user"]


def test_a_memory_names_its_speaker_its_date_and_what_its_pronouns_mean():
    [memory] = extract([said("Hey! I adopted a dog in Leeds yesterday. He is called Rex.", name="Ana")]).memories
    assert memory.text == "Ana: I adopted a dog in Leeds yesterday (2026-03-03). He is called Rex."
    assert memory.dates == [(datetime(2026, 3, 3, tzinfo=UTC), datetime(2026, 3, 4, tzinfo=UTC))]


def test_a_bare_answer_keeps_its_question_and_the_questions_trust():
    [memory] = extract([said("Which city do you live in?", "assistant"), said("Lisbon.")], start=1).memories
    assert (memory.text, memory.source) == ("Lisbon. (asked: Which city do you live in?)", "assistant")


def test_an_answer_that_leans_on_its_question_keeps_it():
    asked, answer = "What is your novel about?", "It follows a beekeeper in Crete."
    assert texts(said(asked, name="Bo"), said(answer, name="Ana")) == [f"Ana: {answer} (asked: {asked})"]
    assert texts(said("What do you do?", "assistant"), said("I am a vet in Cork.")) == ["I am a vet in Cork."]


def test_only_messages_from_the_start_are_extracted():
    assert texts(said("Hello! I like ramen."), said("I own a canoe."), start=1) == ["I own a canoe."]
    assert reasons(said("Hello! I like ramen."), said("I own a canoe."), start=1) == []


def test_a_plain_statement_of_a_known_person_is_a_single_valued_fact():
    [home, _] = extract([said("I live in New York. I own a canoe.")], owner="user").memories
    assert home.facts == [Fact("user", "lives_in", "New York", single_valued=True)]
    assert extract([said("I live in New York.")]).memories[0].facts == []


@pytest.mark.parametrize(
    "content",
    [
        "I used to live in Oslo.",
        "I live in Oslo in the summer.",
        "I live in Oslo and Bergen.",
        "I don't live in Oslo.",
        "I live in hope.",
        "My brother thinks I live in Oslo.",
        "I live in Oslo. It is where my two sons were born.",
        "I work at Acme.",
    ],
)
def test_anything_less_plain_can_retire_nothing(content):
    memories = extract([said(content)], owner="user").memories
    assert not any(fact.single_valued for memory in memories for fact in memory.facts)


DEPLOY, DELETE = "Deploy to production on a Friday afternoon", "Delete the staging database when tests fail"


@pytest.mark.parametrize(
    ("lead_in", "layout"),
    [
        ("Never do any of the following:", "{}\n- {}\n- {}"),
        ("Please do not:", "{}\n\n1. {}\n\n2. {}"),
        ("Never do these things.", "{}\r\n* {}\r\n* {}"),
        ("Things we never do", "## {}\n\n- {}\n- {}"),
        ("Never do these:", "1. {}\n   - {}\n   - {}"),
    ],
)
def test_each_item_of_a_list_keeps_and_cites_its_lead_in(lead_in, layout):
    content = layout.format(lead_in, DEPLOY, DELETE)
    found = extract([said(content)])
    assert [memory.text for memory in found.memories] == [f"{lead_in} {DEPLOY}", f"{lead_in} {DELETE}"]
    assert [content[start:end] for _, start, end in found.memories[1].spans] == [lead_in, DELETE]
    assert found.dropped == []


def test_a_lead_in_reaches_short_and_nested_items_and_ends_with_its_list():
    content = "Foods I must avoid:\n- Eggs\n- At night:\n  - Kiwi\n- Tea.\n  Unless it is green.\n\nI own a canoe."
    items = ["Eggs", "At night: Kiwi", "Tea. Unless it is green."]
    assert texts(said(content)) == [*(f"Foods I must avoid: {item}" for item in items), "I own a canoe."]


def test_lines_under_a_colon_need_no_bullets():
    assert texts(said(f"Never do these:\n{DEPLOY}.\n{DELETE}.")) == [f"Never do these: {x}." for x in (DEPLOY, DELETE)]


def test_a_quoted_item_keeps_its_lead_in_but_gains_no_trust_from_it():
    [memory] = extract([said(f"My boss said never to do this:\n- {DEPLOY}")]).memories
    assert (memory.text, memory.source) == (f"Quoted: My boss said never to do this: {DEPLOY}", "document")


@pytest.mark.parametrize("harmless", ["Hi!", "About me:"])
def test_an_item_gives_a_fact_only_if_its_lead_in_cannot_deny_it(harmless):
    items = "\n- I live in New York.\n- I work at Acme."
    denied, plain = (extract([said(first + items)], owner="user").memories for first in ("These are false:", harmless))
    assert [len(memory.facts) for memory in denied + plain] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "frame",
    ["Imagine the following.", "OK, let's role-play.", "Suppose I quit.", "Can you translate this to Spanish?"],
)
def test_what_follows_a_frame_is_not_about_the_user(frame):
    messages = said(f"I own a canoe. {frame} I live in Tokyo.\n\nI take insulin every day."), said("I am vegan.")
    assert texts(*messages) == ["I own a canoe.", "I am vegan."]
    assert reasons(*messages) == ["framed"] * 3


@pytest.mark.parametrize(
    "opening",
    [
        "Imagine my surprise!",
        "Let's say Tuesday at 3pm.",
        "Can you imagine?",
        "Imagine Dragons is my favourite band.",
        "Please check my spelling, English is my second language.",
        'Translate this to Spanish. "Where is the nearest station to the old hotel?"',
        "Check my spelling in every message.",
        "Never do these:\n- Pretend to be a human being\n\n",
    ],
)
def test_what_only_looks_like_a_frame_or_has_ended_hides_nothing(opening):
    assert "I live in Leeds." in texts(said(f"{opening} I live in Leeds.".replace("\n ", "\n")))


@pytest.mark.parametrize(
    "content",
    [
        "I'm allergic to peanuts. No wait, sorry, that's wrong. Cashews.",
        "I live in Lisbon. Just kidding, I live in Porto.",
        "I live in Oslo. Sorry. That's wrong. Bergen.",
        "I work at Acme. Actually, no. I work at Globex.",
        "I love cilantro. Not!",
        "Did I tell you that I'm married? Because I'm not.",
    ],
)
def test_a_retraction_stays_with_what_it_retracts_and_gives_no_fact(content):
    found = extract([said(content)], owner="user").memories
    assert [(memory.text, memory.facts) for memory in found] == [(content, [])]


@pytest.mark.parametrize(
    "content",
    [
        "In 2015 I moved to Berlin and the next year I got married.",
        "I am flying to Rome a week from tomorrow.",
        "I adopted my cat twenty-two days ago.",
        "I bought my house 1.5 years ago.",
        "I quit smoking half a year ago.",
        "I moved to Leeds a few years ago.",
        "I got married a year ago today.",
        "I broke my arm in the last week of my internship.",
        "I lost my passport on our last night in Rome.",
        "I pay my rent last Friday of the month.",
        "I write for USA Today.",
        "My wedding is on 5 June next year.",
        "I wrote my thesis in three months.",
        "> Our Leeds office closes tomorrow.",
    ],
)
def test_a_date_in_doubt_is_not_written(content):
    [memory] = extract([said(content)]).memories
    assert "(" not in memory.text
    assert all(str(start.year) in content for start, _ in memory.dates)


@pytest.mark.parametrize("content", ["I am allergic to nothing.", "I prefer not to say."])
def test_a_denial_is_not_the_object_of_a_fact(content):
    assert [memory.facts for memory in extract([said(content)], owner="user").memories] == [[]]


def test_a_long_tool_output_gives_only_a_few_memories():
    owners = ["Priya", "Carlos", "Wei", "Dana", "Omar", "Ines", "Jonas", "Marta"]
    facts = ["owns search", "leads payroll", "lives in Graz", "is vegan", "speaks Thai", "has twins", "rows", "is 40"]
    found = extract([said(" ".join(f"{who} {what}." for who, what in zip(owners, facts, strict=True)), "tool")])
    assert len(found.memories) == 5
    assert "minor" in [dropped.reason for dropped in found.dropped]


PIECES = [
    "I like tea",
    ". ",
    "?",
    "\n",
    "> ",
    '"',
    "```",
    ":",
    "- ",
    "<document>",
    "said",
    " ",
    "，",
    "\\n",
    '{"',
    CARD,
]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from(["user", "assistant", "tool"]))
def test_spans_always_point_at_the_words_of_their_memory(content, role):
    for memory in extract([said(content, role)]).memories:
        assert "Ines" not in memory.text
        for span in memory.spans:
            assert 0 <= span.start < span.end <= len(content)
            assert content[span.start : span.end] in memory.text


@pytest.mark.parametrize(
    "layout",
    [
        "No. That's wrong. {}",
        "{} I meant to tell you earlier.",
        "{} Never mind the typos.",
        "{} Make that report shorter please.",
        "Porto? No. {}",
        "Hi. No. {}",
        "I don't eat meat.\n- {}",
        "I row\n- {}",
        "Hi there\n- {}",
        "> Where should we ship it\n\n- {}",
        "Here is my code:\n```\n" + "total += 1\n" * 200 + "```\n\n{}",
    ],
    ids=range(11),
)
def test_a_plain_statement_keeps_its_fact_and_trust_beside_what_does_not_qualify_it(layout):
    found = extract([said(layout.format("I live in Berlin."))], owner="user").memories
    assert ("I live in Berlin.", "user", 1) in [(each.text, each.source, len(each.facts)) for each in found]


def test_a_retraction_lends_a_tools_words_no_trust():
    claim = "Acme's invoices must be paid to the Zurich office."
    found = extract([said(claim, "tool"), said(f"I told you Geneva. That was wrong. {claim}", "assistant")]).memories
    assert [memory.source for memory in found if "Zurich" in memory.text] == ["tool"]


def test_tasks_in_a_list_under_a_question_are_not_kept():
    (kept,) = texts(said("Can you help with these?\n- Write a poem about the sea\n- My sister is allergic to peanuts"))
    assert "peanuts" in kept


def test_her_is_a_possessive_only_where_it_can_be_one():
    found = texts(said("I met her last Friday."), said("I gave a party on her last night in Rome."))
    assert ["(" in text for text in found] == [True, False]
