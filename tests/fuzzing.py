"""Damage for valid samples. Random input alone would seldom get past a parser's first check."""

import copy
import json
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def fuzzed(examples):
    """FUZZ_FACTOR=100 makes a long run of the same tests."""
    return settings(
        max_examples=examples * int(os.environ.get("FUZZ_FACTOR", 1)), suppress_health_check=list(HealthCheck)
    )


ODD_TEXTS = [
    *("", " ", "\0", "\ud83d", "a\0b", "*", "n/a", "user:ana", "x" * 500, "[", '{"a":', "²", "٣", "1e999", "-1"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31", "9999-12-31T23:59:59-23:00", "01/02/2024", "2024-02-30"),
    *("2024-03-15 10:00 +9999", "10:00 PST", "1" * 30, "9" * 5000),
]
ODD_VALUES = [None, True, 0, -1, 2**31, 10**30, 1.5, 1e308, float("nan"), [], {}, [None], [[]], [{}], {"": {}}]
# Valid JSON that Python does not write.
ODD_JSON = ["9" * 5000, "1e99999999999999999999", "[" * 900 + "]" * 900, '{"a":' * 3000 + "1" + "}" * 3000]
_SLOT = "odd JSON goes here"

odd_texts = st.sampled_from(ODD_TEXTS) | st.text(max_size=12)
odd_values = st.sampled_from(ODD_VALUES) | odd_texts


def _places(value):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _places(value[key])


@st.composite
def altered(draw, sample, values=odd_values):
    """A JSON value with a few parts removed, renamed, repeated elsewhere or replaced."""
    result = copy.deepcopy(sample)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(result))):
            break
        positions = st.integers(0, len(places) - 1)
        holder, key = places[draw(positions)]
        change = draw(st.sampled_from(["replace", "replace", "repeat", "remove", "rename"]))
        if change == "replace":
            holder[key] = copy.deepcopy(draw(values))
        elif change == "repeat":
            other, other_key = places[draw(positions)]
            holder[key] = copy.deepcopy(other[other_key])
        elif change == "rename" and isinstance(holder, dict):
            holder[draw(odd_texts)] = holder.pop(key)
        else:
            del holder[key]
    return result


@st.composite
def altered_json(draw, records):
    """These records, altered, as JSON Lines or as one array."""
    changed = draw(altered(records, odd_values | st.just(_SLOT)))
    text = "".join(json.dumps(each) + "\n" for each in changed) if draw(st.booleans()) else json.dumps(changed)
    return text.replace(json.dumps(_SLOT), draw(st.sampled_from(ODD_JSON))).encode()


@st.composite
def damaged(draw, sample):
    """These bytes with a few runs overwritten, inserted or lost."""
    result = bytearray(sample)
    marks = st.sampled_from([b'"', b",", b";", b"\n", b"\r", b"{", b"]", b"\0", b"\xff\xff\xff\x7f", b"99999999999"])
    for _ in range(draw(st.integers(1, 3))):
        start, new = draw(st.integers(0, len(result))), draw(marks | st.binary(max_size=4))
        result[start : start + draw(st.sampled_from([len(new), len(new), 0, 9, len(result)]))] = new
    return bytes(result)
