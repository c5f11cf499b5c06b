"""Reads a text as one letter for each token, so that an address is a pattern of letters.

n number      N number as long as a postcode            z postcode with letters, Z if unmistakable
o ordinal     Y "Postfach"    C capitalised word        w other word          p particle, such as "de"
S "Street"    T "Drive"       t "drive"                 P "Rue"               G "Straße"      K "Hauptstraße"
U "Apt."      V "Floor"       B "Box"                   b "P.O."              M "APO"         R "NY"
L "г.", before a Russian town
f stop word   F capitalised stop word   & "and"   , separator   / line break   ( ) brackets   x anything else
"""

import re
from functools import lru_cache

from governance.redaction.detectors import street_words as known
from governance.redaction.detectors.cues import UNSPACED
from governance.redaction.detectors.vocabulary import MEASURES
from governance.redaction.folding import lower

Tokens = list[tuple[int, int]]  # each one's start and end

LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f∆])"
TOKEN = re.compile(
    rf"""(?P<z>(?:
        (?i:[a-z]{{1,2}}\d[a-z\d]?[ ]\d[abd-hjlnp-uw-z]{{2}}) | [A-Z]{{1,2}}\d[A-Z\d]?\d[A-Z]{{2}}  # Britain
      | (?i:[a-z]\d[a-z][ ]?\d[a-z]\d) | \d{{4}}[A-Z]{{2}}                          # Canada, the Netherlands
      | [A-Z]\d[\dW][ ]?(?=\d{{0,3}}[A-Z])[A-Z\d]{{4}} | \d{{7,8}}(?=[ ][A-Z])      # Ireland, Brazil
      | (?<=,[ ])\d{{7}}                                                            # Chile, Israel
    )\b)
    |(?P<x>[$€£]\d[\d.,]*|\d{{1,9}}(?:[.:]\d+|,\d{{3}}\b)+|\d{{4}}-\d\d-\d\d|\d+%|24/7
      |\d\d?[ ](?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b(?:,?[ ]\d{{2,4}}\b|(?![ ][A-Z])))
    |(?P<o>\d{{1,3}}(?:st|nd|rd|th|TH|ST|ND|RD|er|ème|\.?[ºª°][A-Z]?|\.?o)(?!\w))
    |(?P<n>(?:[A-Z]{{1,2}}-?)?\d{{1,6}}[A-Za-z]?(?:[-/]\d{{1,5}}[A-Za-z]?){{0,2}}(?:-[A-Z]\b)?(?![A-Za-z\d_]))
    |(?P<V>[Nn]\.?°)
    |(?P<P>[Cc]/(?=[ ]?[A-Z][a-z]))
    |(?P<word>{LETTER}++(?:['-]{LETTER}++)*+(?![\d_])|\#(?=[ ]?[A-Z]?\d))
    |(?P<line>\n(?:[\s>]|[^\w\s\ufffc]{{1,4}}(?=[ ]))*+)  # with the marks that quote, list or comment it out
    |\w+|\S""",
    re.VERBOSE,
)
LABEL_OF_LINE = re.compile(r"\n[A-Z][a-z]+(?:-[a-z]+)?(?: [a-z]+){1,2}\Z")  # as in "New address:"
UNMISTAKABLE_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d")  # British, Canadian
# Short words for a street, an office or a town, which mean other things without their full stop.
ONLY_IF_ABBREVIATED = {
    **dict.fromkeys(("pl", "al", "os", "R", "Cl", "Cr", "Cra", "Dg", "Diag", "Tv", "Πλ", "chem"), "P"),
    **dict.fromkeys(("г", "с", "п", "ст", "м"), "L"),
    "u": "G",
    "Of": "V",
}
PUNCTUATION = {",": ",", "،": ",", "-": ",", "/": ",", "(": "(", ")": ")", "&": "&"}
ANY_CASE = [
    (known.UNIT, "U"),
    (known.STREET, "S"),
    (known.STREET_FIRST, "P"),
    (known.STREET_BEFORE_NUMBER, "G"),
    (known.UNIT_IF_IN_ADDRESS, "V"),
    (known.BOX, "B"),
    (known.POST_BOX, "Y"),
    (known.MILITARY_POST, "M"),
    (known.BEFORE_BOX, "b"),
]


def read(text: str) -> tuple[Tokens, str]:
    """The tokens, and all their letters."""
    tokens: Tokens = []
    tags: list[str] = []
    previous = ""
    for match in TOKEN.finditer(text):
        token = match[0]
        if token == "." and _is_abbreviation(previous, text[match.end() : match.end() + 12]):
            tags[-1] = ONLY_IF_ABBREVIATED.get(previous, tags[-1])
            previous = ""
            continue
        if token == previous == ",":
            continue
        tag = _tag(match)
        if tags and tags[-1] in "nN" and (token in MEASURES or token in ("lane", "way")):
            tags[-1] = "x"
        if tag in "nN" and lower(previous) in known.NUMBERED_THINGS:
            tag = "x"
        if token == ":" and tags and tags[-1] in "CRw" and previous != "D":  # a label: the next field of a form
            words = LABEL_OF_LINE.search(text, max(0, match.start() - 40), match.start())
            length = len(words[0].split()) if words else 1
            tags[-length:] = "x" * length
        if not (token == ":" and lower(previous) in ("no", "d", "kat")):
            tokens.append(match.span())
            tags.append(tag)
        previous = token
    return tokens, "".join(tags)


def _is_abbreviation(word: str, following: str) -> bool:
    if word.isdigit():  # Hungarian house numbers end in a full stop
        return (
            bool(re.match(r",| ?\n(?!\n) ?\S|\s+(?:Apt|Suite|and|apt|suite|tv|th|mf|sal|OG|Stock)\b", following))
            and len(word) < 4
        )
    if word.istitle() and len(word) <= 4 and re.match(r",| ?(?:[\d#]|No\b)", following):  # "Cra. 7", "Of. 502"
        return True
    word = lower(word)
    if word in known.STREET or word in ("dr", "ct", "sq"):
        # It may end the sentence as well.
        return not re.match(r"\s+[A-Z][a-z']*(?: [a-z]|[!.]|$)", following) or bool(
            re.match(r"\s+(?:Apt|Suite)", following)
        )
    return word in known.ABBREVIATIONS or word.endswith("str") or (len(word) == 1 and word.isalpha())


def _tag(match: re.Match[str]) -> str:
    token, group = match[0], match.lastgroup
    if group == "word":
        return _word_tag(token) if len(token) < 40 else "x"
    if group == "n":
        return "N" if re.fullmatch(r"(?!(?:19|20)\d\d$)(?:[A-Z]{1,2}-)?\d{4,6}|\d{2,5}-\d{3,4}", token) else "n"
    if group == "z":
        return "Z" if UNMISTAKABLE_POSTCODE.fullmatch(token) else "z"
    if group == "line":
        return "/"
    if token == "-" and match.string[match.start() - 1].isdigit():  # inside a code, such as 2024-CV-001234
        return "x"
    return group or PUNCTUATION.get(token, "x")


@lru_cache(maxsize=20_000)
def _word_tag(token: str) -> str:
    word = lower(token)
    is_capitalised = not token[0].islower()
    if word == "www":
        return "x"
    if token in known.REGIONS:
        return "R"
    for vocabulary, tag in ANY_CASE:
        if word in vocabulary:
            return tag
    if word in known.STREET_IF_CAPITALISED:
        return "T" if is_capitalised else "t"
    if is_capitalised and word in known.STREET_FIRST_IF_CAPITALISED:
        return "P"
    if token in ("One", "Two"):  # "One Market Plaza"
        return "n"
    if word == "and":
        return "&"
    if word in known.PARTICLES and not is_capitalised and word != "i":
        return "p"
    if word in known.STOP_WORDS:
        if len(token) == 2 and token.isupper():  # a province's code, such as IN or TO
            return "C"
        return "F" if is_capitalised else "f"
    if word.endswith(known.STREET_ENDINGS) and len(word) > 5 and not re.search("[a-z][A-Z]", token):
        return "K"
    return "C" if is_capitalised or re.match("[dl]'[A-ZÉ]", token) else "w"
