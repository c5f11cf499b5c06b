"""Addresses in layouts that no rule knows: a list of names and numbers with enough signs of being one.

The patterns are of the letters that address_tokens gives to words.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from governance.redaction.detectors.address_tokens import Tokens
from governance.redaction.detectors.street_words import LOCALITIES, PLACES
from governance.redaction.folding import lower

_PIECE = "[nNzZoCRTSPGKUVBYL]"
_PART = f"{_PIECE}(?:(?:w?p{{1,2}}|t|(?<=n)[wF](?=[nC]))?{_PIECE}){{0,8}}"
RUN = re.compile(f"{_PART}(?:[,/]{{1,2}}[pF]?{_PART}){{1,9}}")
# A person or a firm before the address, or the first word of the sentence.
ADDRESSEE = re.compile("(?:[Cp]+[,/]+)*(?:C+(?=[nN][CR]))?")
UP_TO_LAST_NUMBER_OR_STREET = re.compile(".*[nNzZTSPGK]")

ENOUGH = 4
SIGNS = [
    (re.compile("[CTo][SG]|[SP]p{0,2}[CnN]|K"), 2),  # a street
    (re.compile("C[Tt]|ntC"), 1),
    (re.compile("[UVBY]C?[nN]|[UV]C"), 1),  # a flat, floor, plot or box
    (re.compile("[,/].*(?:[NzZ]|nnC)"), 1),  # a postcode
    (re.compile("[,/](?:N|nn)C|C,?[zZ]$"), 1),  # with its town
    (re.compile("[,/].*[,/][^,/]*C"), 1),  # three parts or more
    (re.compile("(?:^|[,/])(?:[nN][CR]{1,4}|C[Cp]{0,3}V?[nN])[,/]"), 1),  # a name with a house number
]
# Read on lower-cased text.
SUBJECT = re.compile(
    r"\b(?:addres|adres|home\b|hous|liv(?:e|ing)|resid|mov(?:e|ing)|rent|tenan|landlord|stay|grew up|propert|deliver"
    r"|ship|sen[dt]\b|post|mail|courier|parcel|pick|drop|billing|warehouse|office|env[ií]|livr|liefer|entreg|wohn)"
)
LEADS_TO_PLACE = re.compile(r"(?:\b(?:at|to|is|from)|:)\s\Z")
PERIOD = re.compile(r"(?:19|20)\d\d|[QH][1-4]")
WORD = re.compile(r"[^\W\d]+")


def cores(text: str, tokens: Tokens, tags: str) -> Iterator[tuple[int, int]]:
    for run in RUN.finditer(tags):
        opening = tokens[run.start()][0]
        addressee = ADDRESSEE.match(run[0])
        first = run.start() + (addressee.end() if addressee else 0)
        if run[0].endswith(("z", "Z")) and LEADS_TO_PLACE.search(text, max(0, opening - 8), opening):
            first = run.start()  # in Britain and Ireland a house may have only a name
        core = UP_TO_LAST_NUMBER_OR_STREET.match(tags, first, run.end())
        if core and _has_name_and_number(text, tokens[first : run.end()], tags[first : run.end()]):
            start, end = tokens[first][0], tokens[run.end() - 1][1]
            if _weight(tags[first : run.end()], text[start:end], lower(text[max(0, start - 60) : start])) >= ENOUGH:
                yield core.span()


def _has_name_and_number(text: str, tokens: Tokens, tags: str) -> bool:
    written = [(tag, text[start:end]) for tag, (start, end) in zip(tags, tokens, strict=True)]
    names = sum(tag in "CKT" and len(word) > 2 for tag, word in written)
    counts = [word for (tag, _), (_, word) in pairwise(written) if tag == "n" and word.endswith("s")]
    return names >= 2 and len(counts) < 2 and any(tag in "nNzZ" and not PERIOD.fullmatch(word) for tag, word in written)


def _weight(tags: str, written: str, before: str) -> int:
    words = WORD.findall(lower(written))
    signs = [
        not LOCALITIES.isdisjoint(words),
        not PLACES.isdisjoint(words[1:]) or ",R" in tags,
        bool(SUBJECT.search(before)),
        bool(LEADS_TO_PLACE.search(before)),
    ]
    return sum(signs) + sum(weight for sign, weight in SIGNS if sign.search(tags))
