"""Street addresses.

Each token becomes one letter, and an address is a pattern of letters: a core that is unmistakably a street, and then
as many units, towns, regions and postcodes as follow it.

    n number      N number as long as a postcode            z postcode with letters, Z if unmistakable
    o ordinal     Y "Postfach"    C capitalised word        w other word          p particle, such as "de"
    S "Street"    T "Drive"       t "drive"                 P "Rue"               G "Straße"      K "Hauptstraße"
    U "Apt."      V "Floor"       B "Box"                   b "P.O."              M "APO"         R "NY"
    f stop word   F capitalised stop word   & "and"   , separator   / line break   ( ) brackets   x anything else
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from governance.redaction.detectors import street_words as known
from governance.redaction.detectors.cues import UNSPACED
from governance.redaction.detectors.vocabulary import MEASURES
from governance.redaction.folding import lower
from governance.redaction.placeholders import Span

LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f∆])"
TOKEN = re.compile(
    rf"""(?P<z>(?i:[a-z]{{1,2}}\d[a-z\d]?[ ]\d[abd-hjlnp-uw-z]{{2}}|[a-z]\d[a-z][ ]?\d[a-z]\d)\b|[A-Z]{{1,2}}\d[A-Z\d]?\d[A-Z]{{2}}\b
        |(?:\d{{4}}[A-Z]{{2}}|[A-Z]\d[\dW][ ]?(?=\d{{0,3}}[A-Z])[A-Z\d]{{4}}|\d{{7,8}}(?=[ ][A-Z]))\b)
    |(?P<x>[$€£]\d[\d.,]*|\d{{1,9}}(?:[.:]\d+|,\d{{3}}\b)+|\d{{4}}-\d\d-\d\d|\d+%|24/7)
    |(?P<o>\d{{1,3}}(?:st|nd|rd|th|TH|ST|ND|RD|er|ème|\.?[ºª°o])(?!\w))
    |(?P<n>(?:[A-Z]{{1,2}}-?)?\d{{1,6}}[A-Za-z]?(?:[-/]\d{{1,5}}[A-Za-z]?){{0,2}}(?![A-Za-z\d_]))
    |(?P<word>{LETTER}++(?:['-]{LETTER}++)*+(?![\d_])|\#)
    |(?P<line>\n[\s>]*+)|\w+|\S""",
    re.VERBOSE,
)
UNMISTAKABLE_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d")  # British, Canadian
ONLY_IF_ABBREVIATED = {"u": "G", "pl": "P", "al": "P", "os": "P"}  # Hungarian and Polish street words
PUNCTUATION = {",": ",", "-": ",", "/": ",", "(": "(", ")": ")", "&": "&"}


def _grammar(rule: str) -> re.Pattern[str]:
    """In a rule, n stands for N as well."""
    widened = re.sub(r"\[.*?\]|n", lambda part: "[nN]" if part[0] == "n" else part[0].replace("n", "nN"), rule)
    return re.compile(widened, re.VERBOSE)


NAME = "[CRTSPGKVbo]"
NAMED = f"(?:p{{0,2}}{NAME}){{1,5}}"
UNIT = "(?:[UV]V?(?:n|[CR](?![Cw]))|oV)"
PLACES = f"(?:[,/]{{1,2}}{NAMED}){{1,3}}"
POSTCODE = "[NzZ]"
CORE = _grammar(f"""
      n,?F?{NAMED}[ST] | n(?:F|[CR]?n)S                                    # 12 Baker Street
    | n[Cwtop]{{1,3}}S(?!w) | n[wo]{{1,2}}[St](?=[,/]?(?:U|w{{0,2}},?w?[nzZ]))  # 12 baker street
    | np?,?P(?:{NAMED}|[pw]{{1,4}}(?=,?n)|p{{1,2}}w{{1,2}}|w(?!w)) | n,?S{NAMED}  # 12 rue de Rivoli
    | P(?:n?{NAMED}|p{{0,2}}w{{1,3}}(?=,?n[,/])),?V?n | PnVn | (?<!{NAME})S{NAMED},?n  # Calle Mayor 5
    | (?:{NAMED})?K,?V?[nz] | nK                                              # Hauptstraße 5
    | {NAMED}w?G,?V?n | nw{{1,2}}Gn | {NAMED}Sn(?![wCT])                    # Berliner Straße 5
    | b{{1,3}}BV?n | (?<![wCf])Bn(?=[,/]{{1,2}}[BCnU]) | YV?n               # P.O. Box 12
    | (?:[VB]n,?Bn|[Cw]{{2,3}})?[,/]?M,?[RwfCV]n                             # PSC 1, Box 2, APO AE 09021
    | n?{NAMED}w?n[,/]{{0,2}}Un | n[Cwp]{{1,4}}n?[,/]{{0,2}}Un | Un[,/]?n{NAMED}  # any name, with a flat's number
    | (?:n[,/]?|[UV]n[,/])w?{NAMED}{PLACES}[,/]?{POSTCODE}(?!w)              # any name, with a town and postcode
    | {NAMED}w?,?V?(?!N)n{{1,2}}(?:,?[CUV]{{1,2}}n){{0,3}}(?:{PLACES}[,/]?{POSTCODE}(?!w)|(?:{PLACES})?[,/](?:{POSTCODE}[,/]?|nn){NAMED})
    | [PS]{NAMED}(?:{PLACES})?[,/]{POSTCODE} | {NAMED}[SK]{PLACES}[,/]?{POSTCODE}  # a street with no number
    | {NAMED},RN | (?:{NAMED},?)?Z                                         # a town and postcode alone
""")
# A name between two numbers, as in "Building 4, Kesk 53", needs a town or a street word after it.
LIKELY_CORE = _grammar(f"n{NAMED}n(?=[,/]+{NAME}(?![nw])|S)")
# After "lives at" or "address:", a name with a number is enough, and so is a named street.
ANNOUNCED_CORE = _grammar(f"""
    (?:{NAMED}&)?(?:n{{0,2}}[Fw]?{NAMED}w?,?n | n{{1,2}}[,/]?w?{NAMED} | (?:{NAMED}[,/]){{1,3}}{POSTCODE} | n{{1,2}}[wp]{{1,3}}(?:[Stn]|(?=[,/]))
    | (?:{NAMED})?K | {NAMED}[STG] | P{NAMED})
""")
ANNOUNCEMENT = re.compile(
    r"""\b(?:(?<!\bwe[ ])(?<!\bto[ ])(?<!will[ ])(?<!\bip[ ])(?<!mail[ ])address|addr|adresse|anschrift|dirección|direccion|indirizzo|endereço|morada|adres|adress|osoite|адрес)\b
        (?:[^\n.:?\d]{0,40}[:?]|(?:[ ][^\s.]{1,15}){0,7}?[ ](?:is|was|to|with|as|ist|lautet|est|es|è|é)\b|"?[ ]?=|)
    |\b(?:live[sd]?|living|reside[sd]?|residing|located|stay(?:s|ing)?|house[ ]is|home[ ]is)
        (?:[ ][a-z]{1,8}){0,3}?[ ](?:at|on)(?:[ ]the[ ]\w{3,5}[ ](?:side|end)[ ]of)?\b
    |\b(?:ship(?:ped)?|deliver(?:ed|y)?|mail(?:ed)?|taxi|cab|parcel|package|letter)(?:[ ][a-z]{1,8}){0,3}?[ ]to\b
    |\b(?:wohne|wohnt|habite|vivo|vive|abito|moro|woon|bor)[ ](?:in[ ]der|in|an[ ]der|au|à|en[ ]la|en|na|no|op|aan[ ]de|på)\b""",
    re.VERBOSE,
)
CORNER = re.compile(r"\b(?:the )?(?:corner|intersection|junction) of ")
CROSSING = _grammar("[nCRTSPGKVBYbo][nCRTSPGKVBYbopw]{0,7}&[np]{0,2}[CRTSPGKBYbo](?:p{0,2}[nCRTSPGKBYbo]){0,6}")
HEAD = _grammar(f"(?:{UNIT}[,/]?){{0,3}}(?:n{{1,2}}|Vn,?|[UV](?=$))?$")
TAIL_PART = "(?:[UV]V?[nCRF]|oV|p{0,2}[CRTSGKPMbzZ]|[BY]?n|o|[(][CRV]{1,2}[)])"
TAIL = _grammar(f"(?:[,/]{{0,3}}{TAIL_PART}){{0,16}}")
# Words in small letters are part of an address where a postcode closes them.
CLOSED_TAIL = _grammar("(?:[,/]{0,3}(?:[nCRTSGKPUVwtp]|(?<=,)[fF](?=N))){0,9}?[,/]{0,2}[NzZ]")

EAST_ASIAN = re.compile(
    r"""〒[ ]?\d{3}-?\d{4}
    |(?:東京都|北海道|(?:京都|大阪)府|[一-鿿]{2,3}県)?[一-鿿]{1,5}[市区郡][一-鿿ァ-ヶ々のがー]{1,12}\d{1,3}(?:(?:丁目|番地?|[-ー])\d{1,4}){1,3}号?
        (?:[ ]?[一-鿿ァ-ヶー]{2,14}[ ]?\d{1,4}(?:号室|階)?(?![\d時年月日円]))?
    |(?:(?![是在到住址为于往至])[一-鿿]){2,8}[市区县區][一-鿿]{1,12}[路街道巷][一-鿿]{0,3}(?:\d{1,5}[号號]|[A-Za-z]座)(?:[一-鿿]{0,6}\d{1,5}(?:号楼|单元|[室楼层樓栋]))*(?:[ ]\d{6})?
    |(?:[가-힣]{2,7}[ ])?[가-힣]{1,6}[시구군][ ](?:[가-힣]{1,6}[구읍면][ ])?[가-힣\d]{1,12}(?:[로길동가]|거리)[ ]?\d{1,4}(?:번?길[ ]\d{1,4})?(?:-\d{1,4})?
        (?:[ ]\([가-힣, ]{2,20}\))?""",
    re.VERBOSE,
)
WORTH_READING = re.compile(r"\d|(?:corner|intersection|junction) of|live|living|resid|[Aa]ddress")
ANY_CASE = (
    *((known.UNIT, "U"), (known.STREET, "S"), (known.STREET_FIRST, "P"), (known.STREET_BEFORE_NUMBER, "G")),
    *(
        (known.UNIT_IF_IN_ADDRESS, "V"),
        (known.BOX, "B"),
        (known.POST_BOX, "Y"),
        (known.MILITARY_POST, "M"),
        (known.BEFORE_BOX, "b"),
    ),
)


def find(text: str) -> Iterator[Span]:
    if not WORTH_READING.search(text):
        return
    if not text.isascii():
        yield from (Span(*match.span(), "address") for match in EAST_ASIAN.finditer(text))
    tokens, tags = _read(text)
    read = 0
    for first, last in sorted(_cores(text, tokens, tags)):
        if last <= read:
            continue
        head = HEAD.search(tags, max(0, first - 12), first)
        read = _end(text, tokens, tags, first, last)
        yield Span(tokens[head.start() if head else first][0], tokens[read - 1][1], "address")


def _cores(text: str, tokens: list[tuple[int, int]], tags: str) -> Iterator[tuple[int, int]]:
    for match in CORE.finditer(tags):
        if not _dates_or_counts(text, tokens, match):
            yield match.end() - len(match[0].lstrip("p")), match.end()
    for match in LIKELY_CORE.finditer(tags):
        if not re.match(r"(?:19|20)\d\d ", text[tokens[match.start()][0] :][:5]):
            yield match.span()
    lowered = lower(text)
    starts = [start for start, _ in tokens]
    for announcement in ANNOUNCEMENT.finditer(lowered):
        index = bisect_left(starts, announcement.end())
        index += len(tags[index : index + 2]) - len(tags[index : index + 2].lstrip("/x"))
        if core := ANNOUNCED_CORE.match(tags, index):
            yield core.span()
    for corner in CORNER.finditer(lowered):
        crossing = CROSSING.match(tags, bisect_left(starts, corner.end()))
        if crossing and re.search("[STPGKnNo]", crossing[0]):
            yield bisect_left(starts, corner.start()), crossing.end()


def _dates_or_counts(text: str, tokens: list[tuple[int, int]], core: re.Match[str]) -> bool:
    """As in "the 2008 Wall Street crash" or "3 Supreme Court rulings"."""
    start, end = tokens[core.start()][0], tokens[core.end() - 1][1]
    before = lower(text[max(0, start - 7) : start])
    if re.fullmatch(r"(?:19|20)\d\d ", text[start : start + 5]):
        return bool(re.search(r"\b(?:the|in|since|of|a|my|our) $", before))
    before_plural = core.string.startswith("w", core.end()) and re.match(r" [a-z]+s\b", text[end : end + 20])
    return bool(re.fullmatch("n.+T", core[0]) and before_plural and not re.search(r"\b(?:at|to|on|is) $", before))


def _end(text: str, tokens: list[tuple[int, int]], tags: str, first: int, last: int) -> int:
    """The index after the last token of the address whose core is tags[first:last]."""
    window = tags[last : last + 48]
    is_lower_case = text[tokens[first][0] : tokens[last - 1][1]].islower()
    if is_lower_case:
        window = re.sub("(?<=[,/])w{1,2}(?![wf])|(?<=[nN])w{1,2}(?![wf])", lambda words: "C" * len(words[0]), window)
    closed = CLOSED_TAIL.match(window)
    length = closed.end() if closed else 0
    tail = TAIL.match(window, length)
    length = tail.end() if tail else length
    if closed := CLOSED_TAIL.match(window, length) if not closed else None:
        length = closed.end()
    # A last part that runs on into a sentence is that sentence's subject: "12 Elm Road, Anna says".
    runs_on = re.search("[,/]*C$", window[:length])
    if runs_on and _is_subject(text, tokens[last + length - 1][1]):
        length = runs_on.start()
    if window[length - 2 : length + 1] == ",nw":  # "12 Elm Road, 3 bedrooms"
        length -= 2
    return last + length


def _is_subject(text: str, end: int) -> bool:
    return bool(
        re.match(r" (?:will|said|says|told|lives|keeps|wants|asked|can|would|knows|thinks)\b", text[end : end + 9])
    )


def _read(text: str) -> tuple[list[tuple[int, int]], str]:
    tokens: list[tuple[int, int]] = []
    tags: list[str] = []
    previous = ""
    for match in TOKEN.finditer(text):
        token = match[0]
        if token == "." and _is_abbreviation(previous, text[match.end() : match.end() + 12]):
            tags[-1] = ONLY_IF_ABBREVIATED.get(previous, tags[-1])
            previous = ""
            continue
        tag = _tag(match)
        if tags and tags[-1] in "nN" and (token in MEASURES or token in ("lane", "way")):
            tags[-1] = "x"
        if tag in "nN" and lower(previous) in known.NUMBERED_THINGS:
            tag = "x"
        if token == ":" and tags and tags[-1] in "CR":  # a label: the next field of a form
            tags[-1] = "x"
        if not (token == ":" and lower(previous) == "no"):
            tokens.append(match.span())
            tags.append(tag)
        previous = token
    return tokens, "".join(tags)


def _is_abbreviation(word: str, following: str) -> bool:
    if word.isdigit():  # Hungarian house numbers end in a full stop
        return bool(re.match(r",| ?\n(?!\n) ?\S|\s+(?:Apt|Suite|and|apt|suite)\b", following)) and len(word) < 4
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
    return group or PUNCTUATION.get(token, "x")


@lru_cache(maxsize=20_000)
def _word_tag(token: str) -> str:
    word = lower(token)
    is_capitalised = not token[0].islower()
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
    if word.endswith(known.STREET_ENDINGS) and len(word) > 5:
        return "K"
    return "C" if is_capitalised or re.match("[dl]'[A-ZÉ]", token) else "w"
