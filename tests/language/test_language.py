from datetime import UTC, datetime

import pytest

from governance.language.dates import periods
from governance.language.entities import MAX_ENTITIES, entities, normalise_name
from governance.language.words import words

WEDNESDAY = datetime(2023, 5, 10, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("She was PAINTING", "paints"),
        ("Zoë's café", "zoe cafe"),
        ("ＡＢＣ１２３", "abc123"),
        ("живу в Москве", "Москва"),
        ("الْكِتَاب", "كتاب"),
        ("我喜欢猫", "猫"),
        ("ฉันชอบแมวมาก", "แมว"),
        ("서울에서 살아요", "서울"),
        ("错误ERR_42出现", "ERR_42"),
    ],
)
def test_forms_of_a_word_meet(written, asked):
    assert words(asked)
    assert set(words(asked)) <= set(words(written))


def test_identifiers_and_placeholders_stay_whole():
    assert words("It is INV-0042, at [PHONE_3fa9].") == ["inv-0042", "inv", "0042", "[phone_3fa9]"]
    assert words("[W2_FORM_07c1]") == ["[w2_form_07c1]"]
    assert entities("see [W2_FORM_07c1]") == []


def test_entities_are_names_and_identifiers_but_not_sentence_openers():
    text = "Hey Mel! Running is fun? Yesterday I met Ana Silva in New York about ZX-9917 and [EMAIL_0a1b]. Lovely day."
    assert {"Mel", "Ana Silva", "New York", "ZX-9917"} <= set(entities(text))
    assert not {"Hey", "Yesterday", "Lovely", "EMAIL_0a1b"} & set(entities(text))
    assert len(entities(" ".join(f"id{number}" for number in range(500)))) == MAX_ENTITIES
    assert normalise_name("The  Café Müller’s") == normalise_name("cafe muller")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rent is due on the first. Painting helps me relax.", []),
        ("NEVER force a push. Keep tests short.", []),
        ("Ask Maria about it. Bye Tom!", ["Maria", "Tom"]),
        ("Grace is a nurse. Tamsin works at Orbel.", ["Grace", "Tamsin", "Orbel"]),
        ("New York, at last. Open Library has it.", ["New York", "Open Library"]),
    ],
)
def test_an_ordinary_word_is_no_name_for_opening_a_sentence(text, expected):
    assert entities(text) == expected


def test_ordinary_subjects_can_be_asked_for():
    assert entities("Lunch is at noon in Porto.", with_ordinary_subjects=True) == ["Lunch", "Porto"]


@pytest.mark.parametrize(
    ("phrase", "start", "days"),
    [
        ("yesterday", "2023-05-09", 1),
        ("last Friday", "2023-05-05", 1),
        ("last Wednesday", "2023-05-03", 1),
        ("next Monday", "2023-05-15", 1),
        ("last weekend", "2023-05-06", 2),
        ("two weeks ago", "2023-04-24", 7),
        ("next month", "2023-06-01", 30),
        ("last summer", "2022-06-01", 92),
        ("last May", "2022-05-01", 31),
        ("May 2021", "2021-05-01", 31),
        ("3rd of March, 2020", "2020-03-03", 1),
        ("October 13, 2022", "2022-10-13", 1),
        ("2024-02-29", "2024-02-29", 1),
        ("in 2019", "2019-01-01", 365),
    ],
)
def test_dates_resolve_against_the_anchor(phrase, start, days):
    text = f"İt was {phrase}."
    (period,) = periods(text, WEDNESDAY)
    assert (text[slice(*period.span)], str(period.start.date())) == (phrase, start)
    assert (period.end - period.start).days == days


@pytest.mark.parametrize("text", ["You may march on", "this may fail", "31 February", "2023-13-45", "port 2020"])
def test_what_is_no_date_gives_no_period(text):
    assert periods(text, WEDNESDAY) == []
