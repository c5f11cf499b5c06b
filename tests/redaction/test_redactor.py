import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.errors import Invalid, TooLarge
from governance.redaction import DEFAULT_KINDS, PLACEHOLDER, Redactor, Rules, check_pattern
from tests.redaction.awkward import awkward_texts
from tests.redaction.cases import KEPT, REMOVED

redactor = Redactor(Rules(), b"key")
TEXTS = [re.sub("[‹›]", "", text) for texts in REMOVED.values() for text in texts] + KEPT


def shown(text, **rules):
    """The redacted text, with each placeholder cut down to its label."""
    return re.sub(r"_[0-9a-f]{4}\]", "]", Redactor(Rules(**rules), b"key").text(text).text)


def digest(text):
    (mark,) = redactor.text(text).marks
    return mark.digest


@pytest.mark.parametrize(
    "spellings",
    [
        ["+1 415 555 2671", "(415) 555-2671", "415.555.2671", "phone 4155552671", "１-４１５-５５５-２６７１"],
        ["+44 20 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958"],
        ["Ana@Example.com", "ana@example.com", "ana [at] example [dot] com"],
        ["4111111111111111", "4111-1111-1111-1111"],
        ["DE89 3704 0044 0532 0130 00", "de89370400440532013000"],
    ],
)
def test_one_value_has_one_digest_however_it_is_spelt(spellings):
    assert len({digest(spelling) for spelling in spellings}) == 1


def test_other_values_and_other_keys_give_other_digests():
    assert digest("+1 415 555 2671") != digest("+1 415 555 2672")
    assert digest("my password is Hunter2") != digest("my password is hunter2")
    assert Redactor(Rules(), b"other").text("a@example.com").marks[0].digest != digest("a@example.com")


@pytest.mark.parametrize(
    ("stored", "sought"),
    [
        ("Ring +44 20 7946 0958", "020 7946 0958"),
        ("Ring 020 7946 0958", "+442079460958"),
        ("Ring (415) 555-2671 x12", "4155552671"),
        ("My number is 98765 43210", "+91 98765 43210"),
        ("Write to Ana@Example.com", " ANA@example.com "),
        ("passport X1234567", "x1234567"),
        ("at 12 Elm St., Leeds", "12 elm st leeds"),
    ],
)
def test_a_raw_value_leads_to_the_digest_that_was_stored(stored, sought):
    assert digest(stored) in redactor.digests(sought)


def test_a_raw_value_does_not_lead_to_another_countrys_number():
    assert digest("+1 207 946 0958") not in redactor.digests("+44 20 7946 0958")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=8), max_size=4), st.sampled_from([" ", "", "\n", ", "]))
def test_a_second_pass_changes_nothing_and_marks_point_at_placeholders(parts, separator):
    first = redactor.text(separator.join(parts))

    assert redactor.text(first.text).text == first.text
    assert all(first.text[mark.start : mark.end] == mark.placeholder for mark in first.marks)


def test_text_around_a_value_keeps_its_own_spelling():
    assert (
        shown("ｈｉ\u200d\ud800 ４１５-５５５-２６７１\u00a0👩\u200d💻") == "ｈｉ\u200d\ud800 [PHONE]\u00a0👩\u200d💻"
    )


def test_awkward_text_is_redacted_like_any_other():
    for text in awkward_texts(1000):
        assert "example.org" not in redactor.text(text + "\n\nzoe@example.org").text


def test_only_the_chosen_kinds_go():
    text = "ana@example.com, 415-555-2671, 203.0.113.7, 2001:db8::8a2e:370:7334, 127.0.0.1, version 1.2.3.4"

    assert (
        shown(text, kinds=frozenset({"email", "ip"})) == "[EMAIL], 415-555-2671, [IP], [IP], 127.0.0.1, version 1.2.3.4"
    )
    assert shown(text, kinds=frozenset()) == text


def test_an_unknown_kind_is_refused():
    with pytest.raises(Invalid, match="phones"):
        Rules(kinds=frozenset({"phones"}))


def test_a_tenants_own_domains_and_values_stay():
    text = "a@acme.com b@eu.acme.com c@notacme.com d@acme.com.example (415) 555-2671 or (415) 555-2672"
    allowed = {"allowed_domains": frozenset({"Acme.com"}), "allowed_values": frozenset({"+1 415 555 2671"})}

    assert shown(text, **allowed) == "a@acme.com b@eu.acme.com [EMAIL] [EMAIL] (415) 555-2671 or [PHONE]"


def test_a_tenants_patterns_remove_their_matches_and_spare_placeholders():
    patterns = (("Staff id", r"EMP-\d{5}"), ("shout", r"[A-Z]{5}"), ("member", r"会員（\d+）"))

    assert shown("é EMP-１２３４５ a@example.com 会員（7）", patterns=patterns) == "é [STAFF_ID] [EMAIL] [MEMBER]"


@pytest.mark.parametrize(
    ("label", "regex", "cause"),
    [
        ("id", "(", "missing"),
        ("id", r"(a)\1", "back-references"),
        ("id", "a*", "empty"),
        ("id", "a" * 501, "longer"),
        ("", "a", "label"),
        ("a]b", "a", "label"),
    ],
)
def test_an_unusable_pattern_is_refused_with_its_cause(label, regex, cause):
    with pytest.raises(Invalid, match=cause):
        check_pattern(label, regex)


def test_metadata_is_redacted_in_keys_strings_and_numbers():
    metadata = {
        "ana@example.com": [4111111111111111, 4111111111111111.0, {"note": "ring 415-555-2671"}],
        "dbPassword": "open sesame",
        "phone": {"home": 5550134},
        "billing": {"street": "Kesk", "zip": 80010, "cvv": 123},
        "env": [{"name": "API_KEY", "value": "letmein"}],
    }

    redacted, marks = redactor.json(metadata)

    assert json.loads(PLACEHOLDER.sub("x", json.dumps(redacted))) == {
        "x": ["x", "x", {"note": "ring x"}],
        "dbPassword": "x",
        "phone": {"home": "x"},
        "billing": {"street": "x", "zip": "x", "cvv": "x"},
        "env": [{"name": "API_KEY", "value": "x"}],
    }
    assert [mark.placeholder for mark in marks] == PLACEHOLDER.findall(json.dumps(redacted))
    assert redactor.json(redacted) == (redacted, [])


def test_every_value_in_a_mapping_of_passwords_goes():
    cleaned, marks = Redactor(Rules(), b"key").json({"passwords": {"mail": "sunshine"}})

    assert cleaned == {"passwords": {"mail": marks[0].placeholder}}


def test_harmless_metadata_keeps_its_values_and_types():
    metadata = {
        "order_id": 4155552671,
        "account_id": "88231945",
        "created_at": 1700000000123,
        "usage": {"total_tokens": 12345678, "score": 0.4111111111111111, "ratio": 2.0},
        "password": None,
        "has_password": True,
        "api_key": "${API_KEY}",
        "key": "theme",
        "": [],
    }

    assert json.dumps(redactor.json(metadata)) == json.dumps([metadata, []])


def test_keys_that_collide_after_redaction_lose_nothing():
    placeholder = redactor.text("ana@example.com").text

    redacted, _ = redactor.json({"ana@example.com": 1, "ANA@example.com": 2, placeholder: 3})

    assert redacted == {f"{placeholder} (2)": 1, f"{placeholder} (3)": 2, placeholder: 3}


def test_metadata_nested_too_deeply_is_refused():
    with pytest.raises(TooLarge, match="nested"):
        redactor.json(json.loads("[" * 100 + "]" * 100))


def test_names_go_by_policy():
    text = "Yesterday Oluwaseun Adeyemi and Dr. Müller showed the plan to Caroline in Paris. Ask Caroline on Monday."

    assert shown(text) == text
    assert shown(text, kinds=DEFAULT_KINDS | {"name"}) == (
        "Yesterday [NAME] and Dr. [NAME] showed the plan to [NAME] in Paris. Ask [NAME] on Monday."
    )
    assert shown("my name is priya", kinds=frozenset({"name"})) == "my name is [NAME]"


def test_importing_the_package_loads_no_detector():
    check = "import sys, governance.redaction; print({'phonenumbers', 'onnxruntime', 'django'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
