"""Street addresses: a core that is unmistakably one, and as many units, towns and postcodes as stand around it.

The rules are patterns of the letters that address_tokens gives to words.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from governance.redaction.detectors import address_runs
from governance.redaction.detectors.address_tokens import Tokens, read
from governance.redaction.detectors.street_words import FAMOUS_STREETS
from governance.redaction.folding import lower
from governance.redaction.placeholders import Span


def _grammar(rule: str) -> re.Pattern[str]:
    """In a rule, n stands for N as well."""
    widened = re.sub(r"\[.*?\]|n", lambda part: "[nN]" if part[0] == "n" else part[0].replace("n", "nN"), rule)
    return re.compile(widened, re.VERBOSE)


NAME = "[CRTSPGKVbo]"
NAMED = f"(?:p{{0,2}}{NAME}){{1,5}}"
UNIT = "(?:[UV]V?(?:n|[CR](?![Cw]))|oV)"
PLACES = f"(?:[,/]{{1,2}}{NAMED}){{1,3}}"
POSTCODE = "[NzZ]"
TOWN_AND_POSTCODE = f"{PLACES}[,/]{{0,2}}{POSTCODE}(?!w)"
POSTCODE_AND_TOWN = f"(?:{PLACES})?[,/]{{1,2}}(?:{POSTCODE}[,/]?|nn){NAMED}"
CORE = _grammar(f"""
    # 12 Baker Street, 12 baker street
      n,?F?{NAMED}[ST] | n{NAMED}P(?=,?U) | n(?:F|[CR]?n)S
    | n[Cwtop]{{1,3}}S(?!w) | n[wto]{{1,4}}[St](?=[,/]?(?:U|w{{0,2}},?w?[nzZ]))
    # 12500 Highway 6; 1450 E 2100 S; House 14, Street 22
    | NSn | n[CR]n[CR](?={TOWN_AND_POSTCODE}) | Vn,Sn
    # 12 rue de Rivoli
    | np?,?P(?:{NAMED}|[pw]{{1,4}}(?=,?n)|p{{1,2}}w{{1,2}}|w(?!w)) | n,?S{NAMED}
    # Calle Mayor 5
    | P(?:n?{NAMED}|p{{0,2}}w{{1,3}}(?=,?n[,/])),?V?n | PnVn | (?<!{NAME})S{NAMED},?n
    # Hauptstraße 5, Berliner Straße 5
    | (?:{NAMED})?K,?V?[nz] | nK | {NAMED}w?G,?V?n | nw{{1,2}}Gn | {NAMED}Sn(?![wCT]) | {NAMED}nS(?![CT])
    # P.O. Box 12; PSC 1, Box 2, APO AE 09021
    | b{{1,3}}BV?n | (?<![wCf])Bn(?=[,/]{{1,2}}[BCnU]) | YV?n | (?:[VB]n,?Bn|[Cw]{{2,3}})?[,/]?M,?[RwfCV]n
    # Any name, with a flat's number
    | n?{NAMED}w?n[,/]{{0,2}}Un | n[CTwp]{{1,5}}n?[,/]{{0,2}}Un | Un[,/]?n{NAMED}
    # Any name, with a house number, town and postcode
    | (?:n[,/]?|[UV]n[,/])w?{NAMED}{TOWN_AND_POSTCODE} | nF{NAMED}{PLACES}[,/]?Z
    | {NAMED}w?,?V?(?!N)n{{1,2}}(?:,?[CUV]{{1,2}}n){{0,3}}(?:{TOWN_AND_POSTCODE}|{POSTCODE_AND_TOWN})
    | n{NAMED},{NAMED},?R(?![Cw])
    # A street and a postcode, or a town and a postcode
    | [PS]{NAMED}(?:{PLACES})?[,/]{POSTCODE} | {NAMED}[SK]{TOWN_AND_POSTCODE} | {NAMED},RN
    | (?:{NAMED}[TG](?:{PLACES})?[,/]?|{NAMED},?)?Z
""")
# A name between two numbers needs a town or a street word after it.
LIKELY_CORE = _grammar(f"n{NAMED}n(?=[,/]+{NAME}(?![nw])|S)")
# After "lives at" or "address:", a name with a number is enough, and so is a named street.
ANNOUNCED_CORE = _grammar(f"""(?:{NAMED}&)?(?:
      n{{0,2}}[Fw]?{NAMED}w?,?n | n{{1,2}}[,/]?[Fw]?{NAMED} | (?:{NAMED}[,/]){{1,3}}{POSTCODE}
    | {NAMED}(?:,{NAMED}){{2,4}} | Vn{NAMED}
    | n{{1,2}}[wp]{{1,3}}(?:[Stn]|(?=[,/])) | (?:{NAMED})?K | {NAMED}[STG] | P{NAMED}
)""")
ANNOUNCEMENT = re.compile(
    r"""\b(?:street|addr(?:ess)?[ _]?(?:line[ _]?)?[12]|line[12]|pick-?up|drop-?off)"?[ ]?[:=]
    |\b(?:(?<!\bwe[ ])(?<!\bto[ ])(?<!will[ ])(?<!\bip[ ])(?<!mail[ ])address
        |addr|addy|adres\w{0,2}|anschrift|dirección|direccion|indirizzo|endereço|morada|osoite|адрес)\b
        (?:[^\n.:?\d]{0,40}[:?]|(?:[ ][^\s.]{1,15}){0,7}?[ ](?:is|was|to|with|as|je|ist|lautet|est|es|è|é)\b|"?[ ]?=|)
    |\b(?:live[sd]?|living|reside[sd]?|residing|located|stay(?:s|ing)?
        |(?:house|home|office|shop|store|restaurant|flat|apartment|building|place|station|hotel|clinic|school|venue)
        [ ](?:is|was))
        (?:[ ][a-z]{1,8}){0,3}?[ ](?:at|on)(?:[ ]the[ ]\w{3,5}[ ](?:side|end)[ ]of)?\b
    |\b(?:ship(?:ped)?|deliver(?:ed|y)?|mail(?:ed)?|taxi|cab|parcel|package|letter)(?:[ ][a-z]{1,8}){0,3}?[ ]to\b
    |\b(?:wohne|wohnt|habite|vivo|vive|abito|moro|woon|bor)
        [ ](?:in[ ]der|in|an[ ]der|au|à|en[ ]la|en|na|no|op|aan[ ]de|på)\b""",
    re.VERBOSE,
)
# After a mere "at", "to" or "on" it takes two numbers, or a street word and a number.
PLACED_CORE = _grammar(f"nn{NAMED}|n{NAMED}n(?![wf])|w{{1,2}}Gn")
# Where someone goes or something is taken, a number and a name are enough.
VISIT = re.compile(
    r"\b(?:mov(?:ed|ing) (?:in)?to|(?:send|bring|take) (?:it|them|me) to|comes? (?:over |round )?to|outside"
    r"|(?:i'm|i am|we're|we are) at"
    r"|(?:pick|drop|leave|collect)(?: [a-z]{2,8}){1,3} (?:at|from)"
    r"|(?:house|home|flat|apartment|place|property)(?: at|,| is)) "
)
VISITED_CORE = _grammar(f"nF?{NAMED}(?![wn])|nw{{1,2}}S")
# After "in", a town with its postcode.
TOWN_CORE = _grammar("(?:p{0,2}[CRTSK]){1,4}(?:[Nz](?!w)|nn(?![nw]))")
PREPOSITION = re.compile(r"\b(?:at|to|on|(?P<town>in)) ")
CORNER = re.compile(r"\b(?:the )?(?:corner|intersection|junction) of ")
CROSSING = _grammar("[nCRTSPGKVBYbo][nCRTSPGKUVBYbopw]{0,7}&[np]{0,2}[CRTSPGKBYbo](?:p{0,2}[nCRTSPGKUBYbo]){0,6}")

# Flats, floors and buildings before the street: "Flat 2, The Old Brewery, " or "Ivy House, ".
HEAD = _grammar(f"""(?:(?:N,)?L{NAMED},)?
    (?:(?:n,)?{UNIT}[,/](?:(?:F?{NAMED}n?|[nx],C|Cx)[,/]){{1,3}} | C{{1,3}}V[,/])?
    (?:{UNIT}[,/]?){{0,3}}(?:n{{1,2}}|Vn,?|[UVb](?=$))?$""")
# Between a preposition and the address, a name is the building's or the cross street's: "at Elm and 5 Oak Road".
PLACED_HEAD = _grammar(f"{NAMED}&?$")
# So are the names before it, where the whole is said to be a place: "is Oakdene, 14 Station Approach".
NAMED_HEAD = _grammar(f"(?:F?{NAMED},){{1,4}}$")
TAIL_PART = "(?:[UV]V?[nCRF]|oV|ow(?=,C)|Fn(?=,)|[pL]{0,2}[CRTSGKPMbzZ]|[BY]?n|o|[(][CRV]{1,2}[)])"
TAIL = _grammar(f"(?:[,/]{{0,3}}{TAIL_PART}){{0,16}}")
# Words in small letters are part of an address where a postcode closes them.
CLOSED_TAIL = _grammar("(?:[,/]{0,3}(?:[noCRTSGKPUVwtp]|(?<=,)[fF](?=N))){0,9}?(?:[,/]{0,2}[NzZ]|[,/]nn(?=C))")
VERB = re.compile(r" (?:will|said|says|told|lives|keeps|wants|asked|can|would|knows|thinks)\b")

HAN = "一-鿿"
UNSPACED_ADDRESS = re.compile(
    rf"""〒[ ]?\d{{3}}-?\d{{4}}
    | (?:(?:東京都|北海道|(?:京都|大阪)府|[{HAN}]{{2,3}}県)[{HAN}ぁ-ヶ]{{1,6}}[市区郡町村]   # Japan
        |[{HAN}]{{1,5}}[市区郡])
        [{HAN}ァ-ヶ々のがー]{{1,12}}\d{{1,3}}(?:(?:丁目|番地?|[-ー])\d{{1,4}}){{1,3}}号?
        (?:[ ]?[{HAN}ァ-ヶー]{{2,14}}[ ]?\d{{1,4}}(?:号室|階)?(?![\d時年月日円]))?
    | (?:(?![是在到住址为于往至])[{HAN}]){{2,8}}[市区县區]                      # China
        [{HAN}]{{1,12}}[路街道巷][{HAN}]{{0,3}}(?:\d{{1,5}}[号號]|[A-Za-z]座)
        (?:[{HAN}]{{0,6}}\d{{1,5}}(?:号楼|单元|[室楼层樓栋]))*(?:[ ]\d{{6}})?
    | (?:\d{{3,6}}[ ]?)?(?![是在到住址])[{HAN}]{{2,10}}[路街巷](?:\d段)?\d{{1,4}}號(?:之\d|\d{{1,2}}樓)*    # Taiwan
    | \d{{1,4}}(?:/\d{{1,4}})?[ ](?:ถนน|ถ\.|ซอย|ซ\.|หมู่)[ก-๛\d./ ]{{5,120}}?[ ]\d{{5}}       # Thailand
    | (?:[가-힣]{{2,7}}[ ])?[가-힣]{{1,6}}[시구군][ ](?:[가-힣]{{1,6}}[구읍면][ ])?      # Korea
        [가-힣\d]{{1,12}}(?:[로길동가]|거리)[ ]?\d{{1,4}}(?:번?길[ ]\d{{1,4}})?(?:-\d{{1,4}})?
        (?:[ ]\([가-힣, ]{{2,20}}\))?""",
    re.VERBOSE,
)
WORTH_READING = re.compile(r"\d|(?:corner|intersection|junction) of|live|living|resid|[Aa]ddress")


def find(text: str) -> Iterator[Span]:
    if not WORTH_READING.search(text):
        return
    if not text.isascii():
        yield from (Span(*match.span(), "address") for match in UNSPACED_ADDRESS.finditer(text))
    tokens, tags = read(text)
    end = 0
    finders = (_evident_cores, _introduced_cores, address_runs.cores)
    for first, last in sorted(core for finder in finders for core in finder(text, tokens, tags)):
        if last > end:
            end = _end(text, tokens, tags, first, last)
            yield Span(tokens[_start(text, tokens, tags, first)][0], tokens[end - 1][1], "address")


def _evident_cores(text: str, tokens: Tokens, tags: str) -> Iterator[tuple[int, int]]:
    for pattern in (CORE, LIKELY_CORE):
        for core in pattern.finditer(tags):
            if not _dates_or_counts(text, tokens, core):
                yield core.end() - len(core[0].lstrip("p")), core.end()


def _introduced_cores(text: str, tokens: Tokens, tags: str) -> Iterator[tuple[int, int]]:
    lowered = lower(text)
    starts = [start for start, _ in tokens]
    for announcement in ANNOUNCEMENT.finditer(lowered):
        index = bisect_left(starts, announcement.end())
        index += len(tags[index : index + 2]) - len(tags[index : index + 2].lstrip("/x"))
        if core := ANNOUNCED_CORE.match(tags, index):
            yield core.span()
    for preposition in PREPOSITION.finditer(lowered):
        pattern = TOWN_CORE if preposition["town"] else PLACED_CORE
        core = pattern.match(tags, bisect_left(starts, preposition.end()))
        named = lowered[preposition.end() : tokens[core.end() - 1][1]] if core else ""
        is_numbered_thing = preposition["town"] and re.search(r" \d{4}$", named)  # "in Worker 1234"
        if core and named not in FAMOUS_STREETS and not is_numbered_thing:
            yield core.span()
    for visit in VISIT.finditer(lowered):
        core = VISITED_CORE.match(tags, bisect_left(starts, visit.end()))
        named = lowered[visit.end() : tokens[core.end() - 1][1]] if core else ""
        is_count = re.search(r"(?:[^s]s|percent)$", named) and " the " not in named
        if core and not is_count:
            yield core.span()
    for corner in CORNER.finditer(lowered):
        crossing = CROSSING.match(tags, bisect_left(starts, corner.end()))
        if crossing and re.search("[STPGKnNo]", crossing[0]):
            yield bisect_left(starts, corner.start()), crossing.end()


def _dates_or_counts(text: str, tokens: Tokens, core: re.Match[str]) -> bool:
    """As in "the 2008 Wall Street crash" or "3 Supreme Court rulings"."""
    start, end = tokens[core.start()][0], tokens[core.end() - 1][1]
    before = lower(text[max(0, start - 7) : start])
    if re.fullmatch(r"(?:19|20)\d\d ", text[start : start + 5]):
        return bool(re.search(r"\b(?:the|in|since|of|a|my|our) $", before))
    before_plural = core.string.startswith("w", core.end()) and re.match(r" [a-z]+s\b", text[end : end + 20])
    return bool(re.fullmatch("n.+T", core[0]) and before_plural and not re.search(r"\b(?:at|to|on|is) $", before))


def _start(text: str, tokens: Tokens, tags: str, first: int) -> int:
    """The index of the first token of the address whose core starts at `first`."""
    if head := HEAD.search(tags, max(0, first - 18), first):
        first = head.start()
    if head := PLACED_HEAD.search(tags, max(0, first - 6), first):
        start = tokens[head.start()][0]
        if text.endswith(("at ", "to ", ": ", "? "), 0, start) or (
            head[0].endswith("&") and text.endswith("\n", 0, start)
        ):
            return head.start()
    head = NAMED_HEAD.search(tags, max(0, first - 16), first)
    if head and text.endswith((" at ", " is "), 0, tokens[head.start()][0]):
        return head.start()
    return first


def _end(text: str, tokens: Tokens, tags: str, first: int, last: int) -> int:
    """The index after the last token of the address whose core is tags[first:last]."""
    window = _following(text, tokens, tags, first, last)
    closed = CLOSED_TAIL.match(window)
    length = closed.end() if closed else 0
    if tail := TAIL.match(window, length):
        length = tail.end()
    if not closed and (closed := CLOSED_TAIL.match(window, length)):
        length = closed.end()
        length += len(re.findall("^C*", window[length:])[0])  # the town after a postcode
    subject = re.search("[,/]*C$", window[:length])
    if subject and VERB.match(text, tokens[last + length - 1][1]):  # "12 Elm Road, Anna says"
        length = subject.start()
    if window[length - 2 : length + 1] == ",nw":  # "12 Elm Road, 3 bedrooms"
        length -= 2
    return last + length


def _following(text: str, tokens: Tokens, tags: str, first: int, last: int) -> str:
    """The letters after a core, where words in small letters that seem to be places count as capitalised."""
    window = tags[last : last + 48]
    if text[tokens[first][0] : tokens[last - 1][1]].islower():
        return re.sub("(?<=[,/nN])[wpt]{1,4}(?![wpt])(?:(?<![wpt]{3})|(?!f))", lambda run: "C" * len(run[0]), window)

    def as_region(word: re.Match[str]) -> str:
        start, end = tokens[last + word.start()]
        return "R" if end - start <= 3 else "w"

    return re.sub("(?<=[C/,])w(?![wC])", as_region, window)  # "Austin tx"
