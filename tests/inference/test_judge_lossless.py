import json
from pathlib import Path

import pytest

from governance.inference.judge.lossless import is_lossless

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The user prefers dark mode.", "User prefers dark mode"),
        ("I don't eat meat!", "I do not eat  meat."),
        ("I’m a nurse.", "I am a nurse."),
        ("We're closed on Sundays.", "FYI, we are closed on Sundays."),
        ("Ann has two cats.", "Ann has 2 cats."),
        ("The fee is 5 percent.", "The fee is 5%."),
        ("The audit is on 3rd of May 2027.", "The audit is on May 3, 2027."),
        ("Please call [PHONE_3fa9].", "Call [PHONE_3fa9]"),
        ("我住在北京。", " 我住在北京。\n"),
    ],
)
def test_differences_of_spelling_lose_nothing(first, second):
    assert is_lossless(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Call [PHONE_3fa9].", "Call [PHONE_3fa8]."),
        ("Ann owes Bo $5.", "Bo owes Ann $5."),
        ("Ann owes Bo $5.", "Ann owes Bo €5."),
        ("Keep it at -5 degrees.", "Keep it at 5 degrees."),
        ("The dose is 1.5 mg.", "The dose is 15 mg."),
        ("It weighs 1,500 kg.", "It weighs 1.500 kg."),
        ("Pin it to 3.10.", "Pin it to 3.1."),
        ("The link does 5 MB a second.", "The link does 5 Mb a second."),
        ("Alert when load > 4.", "Alert when load < 4."),
        ("Ann usually cycles.", "Ann cycles."),
        ("Ann is a manager.", "Ann is the manager."),
        ("Ann was a manager.", "Ann is a manager."),
        ("We can ship it.", "We can't ship it."),
        ("No, dogs are allowed.", "No dogs are allowed."),
        ("Ann left.", "Ann left?"),
        ("Bill is overdue.", "The bill is overdue."),
        ("US staff are exempt.", "us staff are exempt."),
        ("Ann knows C++.", "Ann knows C."),
        ("Edit /etc/App.", "Edit /etc/app."),
        ("Run git add .", "Run git add"),
        ('Reply with "two" only.', 'Reply with "2" only.'),
        ("if ready:\n    go()\nstop()", "if ready:\n    go()\n    stop()"),
        ("Stop it. Copy it.", "Copy it. Stop it."),
        ("The audit is tomorrow.", "the audit is tomorrow"),
        ("Filler. " * 5000 + "Open it.", "Filler. " * 5000 + "Shut it."),
    ],
    ids=lambda text: text[-30:],
)
def test_anything_that_could_matter_is_kept(first, second):
    assert not is_lossless(first, second)
    assert not is_lossless(second, first)


@pytest.mark.parametrize("name", ["training/judge/pairs.jsonl", "benchmarks/judge_pairs.jsonl"])
def test_no_labelled_conflict_or_compatible_pair_is_lossless(name):
    pairs = [json.loads(line) for line in (ROOT / name).read_text().splitlines()]
    distinct = [pair for pair in pairs if pair["label"] != "duplicate"]
    assert distinct
    assert [pair for pair in distinct if is_lossless(pair["first"], pair["second"])] == []
