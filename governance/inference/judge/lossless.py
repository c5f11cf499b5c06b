"""The test that allows a merge without a reviewer.

No model has a say here, since every model sometimes overlooks a qualifier or a swapped role. Two texts pass only if
they are the same words in the same order, after rewrites that cannot change a meaning.
"""

import regex

from governance.language.dates import MONTHS

NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty""".split()  # noqa: SIM905

_MONTH = "|".join(month.title() for month in MONTHS)
_SPELLINGS = {
    "can't": "cannot",
    "won't": "will not",
    "I'm": "I am",
    "favourite": "favorite",
    "colour": "color",
    "e-mail": "email",
    **{f"{verb}n't": f"{verb} not" for verb in ("is", "are", "was", "were", "do", "does", "did", "has", "have")},
    **{f"{verb}n't": f"{verb} not" for verb in ("had", "should", "would", "could", "must")},
    **{f"{person}'re": f"{person} are" for person in ("we", "you", "they")},
    **{f"{person}'ve": f"{person} have" for person in ("I", "we", "you", "they")},
    **{f"{person}'ll": f"{person} will" for person in ("I", "we", "you", "they", "he", "she")},
    **{word: str(number) for number, word in enumerate(NUMBER_WORDS)},
}
_SPELLING = regex.compile(rf"(?<!\S)(?:{'|'.join(_SPELLINGS)})(?=[,.]?(?:\s|$))")
_OPENER = regex.compile(
    r"^(?:(?:fyi|for the record|just so you know|by the way)[,:]|(?:please )?(?:note|remember) that|please) ", regex.I
)
# Not before every noun: "Bill is late" and "The bill is late" differ.
_LEADING_ARTICLE = regex.compile(r"^the (?=(?:user|customer|client|patient|team|project)\b)")
_LEADING_CAPITAL = regex.compile(r"^\p{Lu}(?=[\p{Ll}']{2,30} |\p{Ll} )(?<!^I(?='))")
_REWRITES = [
    (regex.compile(r"(?<=[\p{L}\d\]%)])\.$|(?<=\p{L})!$"), ""),
    (regex.compile(r"(?<=\S)  +"), " "),
    (regex.compile(r"(?<=\d) (?:percent|per cent)\b(?! point)"), "%"),
    (regex.compile(rf"\b({_MONTH}) (\d\d?)(?:st|nd|rd|th)(?=,? \d{{4}}\b|$)"), r"\1 \2"),
    (regex.compile(rf"(?<=\b(?:on|is|by) )(\d\d?)(?:st|nd|rd|th)? (?:of )?({_MONTH})(?=,? \d{{4}}\b|$)"), r"\2 \1"),
    (regex.compile(rf"\b((?:{_MONTH}) \d\d?),(?= \d{{4}}\b)"), r"\1"),
]
# Quotations and code mean their exact characters.
_VERBATIM = regex.compile(r"""["`“„«]|(?<!\w)['‘]|\b(?:password|passphrase|spelled|spelt|verbatim)\b""", regex.I)
# The same words, said on another day, name another date.
_RELATIVE_TIME = regex.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|ago|(?:last|next|this|in \w+) "
    rf"(?:minute|hour|morning|afternoon|evening|night|\w*day|week|weekend|month|quarter|year|sprint|{_MONTH})s?)\b",
    regex.I,
)


def is_lossless(first: str, second: str) -> bool:
    """Reads both texts whole, in linear time."""
    return plain_form(first) == plain_form(second) and not _RELATIVE_TIME.search(first)


def plain_form(text: str) -> str:
    text = text.strip()
    if _VERBATIM.search(text):
        return text
    text = _OPENER.sub("", text.replace("’", "'"))
    text = _LEADING_CAPITAL.sub(lambda capital: capital[0].lower(), text)
    text = _LEADING_ARTICLE.sub("", text)
    text = _SPELLING.sub(lambda word: _SPELLINGS[word[0]], text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
