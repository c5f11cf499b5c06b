import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.scopes import NOW, embedded, index_of
from governance.inference.reranker import rerank_scores
from governance.language.entities import entities
from governance.recall.ranking import Weights, ask, explain, rank, reranked
from governance.storage.index import CURRENT, HIDDEN, PAST, Entry, ScopeIndex, Statistics
from governance.storage.terms import index_terms, quantise

FACTS = """My sister Clara lives in Porto
I drive a blue Volvo|I work as a nurse at St Mary's Hospital|My dog is called Rex
I run every Tuesday morning|I am learning Spanish|My birthday is on 4 March|I prefer aisle seats on flights
I use a Linux laptop|My son Theo plays the cello|We moved to Leeds in 2019|I am afraid of heights|I support Arsenal
My favourite author is Ursula Le Guin|I wear size 42 shoes|Our mortgage renews next year|I studied physics in Dublin
I keep bees|My manager is Priya Nair|I dislike video calls|I go to bed at eleven|I collect vinyl records
The project uses pnpm|I broke my wrist skiing|My passport expires in June|I volunteer at the library
I have two daughters|My phone is a Pixel|I cycle to the office|We went to Iceland on our honeymoon"""
SCRIPTS = {
    "我最喜欢的食物是饺子": "我喜欢什么食物？",
    "我的哥哥在上海工作": "哥哥在哪里工作？",
    "会議は毎週月曜日に開かれます": "会議はいつですか？",
    "猫の名前はタマです": "猫の名前は何ですか？",
    "Моя сестра живёт в Казани": "Где живет сестра?",
    "Я работаю врачом в больнице": "Кем я работаю?",
    "أعمل مهندسا في القاهرة": "أين أعمل؟",
    "سيارتي لونها أحمر": "ما لون سيارتي؟",
    "ฉันชอบกินมะม่วง": "ชอบกินอะไร",
    "บ้านของฉันอยู่เชียงใหม่": "บ้านอยู่ที่ไหน",
}


def entry(text, *, speaker=None, at=NOW - timedelta(days=1), facts=(), tags=(), metadata=None, **fields):
    terms = index_terms(
        text=text, speaker=speaker, observed_at=at, entities=entities(text), facts=facts, tags=tags, metadata=metadata
    )
    plain = Entry(text, quantise(embedded(text)), terms, "semantic", CURRENT, None, 0, at.timestamp(), 0, math.inf)
    return plain._replace(**fields)


def personal(*more):
    return index_of([*map(entry, FACTS.replace("\n", "|").split("|")), *more])


def hits(query, *indexes, links=(), weights=None, **filters):
    question = ask(query, embedded(query), now=NOW, **filters)
    return rank(indexes, question, weights=weights or Weights(), linked=lambda ids: list(links), limit=10)


def found(*arguments, **options):
    return [hit.id for hit in hits(*arguments, **options)]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("What should I have for dinner?", "I like sushi"),
        ("What car do I own?", "I drive a blue Volvo"),
        ("Do I have any pets?", "My dog is called Rex"),
        ("What is my job?", "I work as a nurse at St Mary's Hospital"),
        ("Book me a plane ticket", "I prefer aisle seats on flights"),
        ("Who is my boss?", "My manager is Priya Nair"),
        ("Where does Clara live?", "My sister Clara lives in Porto"),
    ],
)
def test_a_plain_fact_comes_first_alone_or_among_others(query, answer):
    assert found(query, index_of([entry(answer)])) == [answer]
    assert found(query, personal(entry("I like sushi")))[0] == answer


@pytest.mark.parametrize(
    "query", ["What is the boiling point of ethanol?", "明天天气怎么样？", "Сколько стоит билет?", "?"]
)
def test_an_unrelated_question_returns_nothing(query):
    assert found(query, personal(*map(entry, SCRIPTS))) == []


@pytest.mark.parametrize("text", SCRIPTS)
def test_other_scripts_are_found(text):
    assert found(SCRIPTS[text], personal(*map(entry, SCRIPTS)))[0] == text


@pytest.mark.parametrize("code", ["INV-2024-00{}", "E11{}", "0x800700{}", "ERR_POOL_{}"])
def test_an_identifier_beats_its_look_alikes(code):
    index = personal(*(entry(f"We closed {code.format(number)} after a retry") for number in range(10, 70)))
    for query in (code.format(42), f"Could you remind me what the customer said about {code.format(42)} on the call?"):
        assert code.format(42) in found(query, index)[0]


def test_a_rare_word_is_found_deep_in_a_long_memory():
    report = entry("The quarterly figures were reviewed line by line. " * 60 + "Ask Quillfeather.", id="report")
    assert found("quillfeather", personal(report))[0] == "report"


def test_a_question_lends_to_its_answer_unless_it_is_hidden():
    asking = entry("Which instrument did you take up?", speaker="Ana", episode="chat", position=0)
    answer = entry("The big one, since Easter", speaker="Bo", episode="chat", position=1)
    index, query = personal(asking, answer), "Which instrument was taken up?"
    assert answer.id in found(query, index)

    index.apply([asking._replace(standing=HIDDEN)])
    assert hits(query, index) == hits(query, personal(answer))
    assert answer.id not in found(query, index)


def test_hidden_entries_change_no_score():
    secret = [entry(f"Clara: Rex the dog bit {number}", standing=HIDDEN) for number in range(20)]
    query = "Did Rex the dog visit Clara?"
    assert hits(query, personal(*secret)) == hits(query, personal()) != []


def test_an_edit_takes_its_place_in_the_episode_and_gives_it_back():
    first, old, new = (entry(text, episode="e", position=at) for text, at in [("a", 0), ("b", 1), ("c", 1)])
    index = index_of([first, old])
    for change, expected in [([old._replace(standing=HIDDEN), new], "c"), ([new._replace(standing=HIDDEN), old], "b")]:
        index.apply(change)
        assert index.ids[index.around(np.array([index.rows["a"]]), 1)[2, 0]] == expected


def test_the_speaker_and_the_date_in_a_question_count():
    may, july = datetime(2023, 5, 3, tzinfo=UTC), datetime(2023, 7, 9, tzinfo=UTC)
    said = [(who, at) for who in ("Ana", "Bo") for at in (may, july)]
    index = index_of(entry("I went hiking", speaker=who, at=at, id=f"{who} {at:%B}") for who, at in said)
    for who, at in said:
        assert found(f"Where did {who} hike in {at:%B}?", index)[0] == f"{who} {at:%B}"


def test_filters_apply_before_the_cut():
    wanted = entry("Sushi, once", tags=["a", "b"], metadata={"n": 1}, type="episodic")
    index = index_of([wanted, *(entry(f"I like sushi {n}", tags=["a"], metadata={"n": "1"}) for n in range(60))])
    for filters in ({"tags": ["a", "b"]}, {"metadata": {"n": 1.0}}, {"types": ["episodic"]}):
        assert found("I like sushi", index, **filters) == [wanted.id]
    assert found("I like sushi", index, types=["working"]) == []


def test_new_terms_for_a_known_id_replace_the_old():
    index = index_of([entry("I like sushi", tags=["old"])])
    index.apply([entry("I like sushi", tags=["new"])])
    assert (len(index), found("sushi", index, tags=["old"]), found("sushi", index)) == (1, [], ["I like sushi"])
    assert found("sushi", index, tags=["new"]) == ["I like sushi"]


def test_as_of_sees_what_was_valid_then():
    moved = NOW - timedelta(days=30)
    old = entry("I live in Lisbon", standing=PAST, valid_to=moved.timestamp())
    new = entry("I live in Berlin", valid_from=moved.timestamp())
    index = index_of([old, new])
    assert found("Where do I live?", index) == [new.id]
    assert found("Where do I live?", index, as_of=moved - timedelta(days=1)) == [old.id]
    assert [key for key, _ in index.nearest(old.vector, 5)] == [new.id]
    assert index.nearest(old.vector, 5, {old.id}) == index.nearest(old.vector, 5, types=["working"]) == []


def test_a_link_alone_surfaces_a_memory_below_its_seed():
    index = personal(entry("The valve failed"), entry("A secret", standing=HIDDEN))
    links = [("I keep bees", "The valve failed"), ("The valve failed", "A secret")]
    seed, lifted = hits("Why did the valve fail?", index, links=links)
    assert (seed.id, lifted.id, lifted.evidence["graph"] > 0) == ("The valve failed", "I keep bees", True)
    assert sum(lifted.evidence.values()) == pytest.approx(lifted.score)
    assert found("Why did the valve fail?", index, links=links, weights=Weights(graph=0)) == [seed.id]


@pytest.mark.parametrize("better", [{"importance": 0.9}, {"feedback": 1.0}, {"last_used_at": NOW.timestamp()}])
def test_adjustments_break_ties_but_surface_nothing(better):
    long_ago = NOW - timedelta(days=900)
    index = index_of([entry("I like sushi", at=long_ago), entry("I like sushi", at=long_ago, id="better", **better)])
    assert found("sushi", index)[0] == "better"
    assert found("How is steel galvanised?", index) == []


def test_splitting_a_scope_keeps_its_order_and_evidence_sums_to_the_score():
    sushi, query = entry("My sister likes sushi"), "Where does my sister live?"
    split = hits(query, personal(), index_of([sushi]), ScopeIndex())
    assert [hit.id for hit in split] == found(query, personal(sushi))
    for hit in split:
        assert 0 < hit.score <= 1
        assert sum(hit.evidence.values()) == pytest.approx(hit.score)


def test_a_pool_weighs_words_by_the_whole_scope():
    query = "walrus teapot"
    terms = ask(query, embedded(query), now=NOW).word_terms
    for common, expected in zip(terms, ["teapot", "walrus"], strict=True):
        pool = ScopeIndex(Statistics(10_000, 5, {common: 9_000}))
        pool.apply([entry("walrus"), entry("teapot")])
        assert found(query, pool)[0] == expected


def test_explain_says_why_a_memory_was_left_out():
    index, query = personal(entry("Rex bit me", standing=HIDDEN)), "What is my dog called?"
    question = ask(query, embedded(query), now=NOW)
    best, weak, hidden = (
        explain([index], question, key, weights=Weights(), linked=lambda ids: [])
        for key in ("My dog is called Rex", "The project uses pnpm", "Rex bit me")
    )
    assert best.score == pytest.approx(hits(query, index)[0].score)
    assert (weak.eligible, weak.score < weak.threshold, hidden.eligible) == (True, True, False)


@pytest.mark.parametrize("piece", ["a", "a-", "?[", "? ", "Ab ", "\u0301\u0316", "猫", "1 may ", "in 999 years ", "\0"])
def test_awkward_text_at_the_limit_is_indexed_and_asked(piece):
    text = piece * (32_000 // len(piece)) + " ZX-9917"
    terms = index_terms(
        text=text, speaker=None, observed_at=NOW, entities=entities(text), facts=(), tags=(), metadata={}
    )
    index = index_of([entry("long", terms=terms)])
    question = ask(text, embedded("other"), now=NOW)
    assert [hit.id for hit in rank([index], question, weights=Weights(), linked=lambda ids: [], limit=1)] == ["long"]


def test_the_reranker_prefers_the_text_that_answers():
    query = "How many people live in Berlin?"
    texts = ["Many people ask how to live in Berlin", "Berlin has 3.5 million inhabitants"]
    tied = [hits(query, index_of([entry(texts[0])]))[0]._replace(id=text) for text in texts]
    best, other = reranked(tied, rerank_scores(query, texts), Weights())
    assert (best.id, best.score > other.score) == (texts[1], True)
    assert sum(other.evidence.values()) == pytest.approx(other.score)
