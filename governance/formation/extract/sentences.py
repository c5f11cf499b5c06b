"""Passages to sentences, with questions parted from the statements that share a sentence with them."""

from collections.abc import Iterator

import regex

from governance.formation.extract.records import Excerpt, Reason

LONGEST_SENTENCE = 1000
LONGEST_BLOCK = 600

_ABBREVIATIONS = r"mrs?|ms|dr|prof|st|sr|jr|vs|e\.g|i\.e|approx|inc|ltd|mt|z\.b|(?-i:\p{Lu})"
_END = regex.compile(
    rf"(?<!\b(?:{_ABBREVIATIONS})|^\s{{0,8}}\d{{1,2}})\.[\"”’')*]{{0,3}}(?=\s)|[!?؟।][\"”’')*]{{0,3}}(?=\s)"
    r"|[。！？]|\\n|(?<![\p{Ll},])\n|\n(?!\p{Ll})",
    regex.IGNORECASE | regex.MULTILINE,
)
# A short block of code, steps or bare items says nothing without the line that introduces it.
_BLOCK = regex.compile(
    r"(?P<code>```.*?(?:```|\Z))|(?<=:[ \t]{0,4}\n{1,2})"
    r"(?:(?:\d{1,2}[.)] [^\n]++\n?)++|(?:[-*•] (?:[^\s]++ ?){1,4}+(?:\n|\Z))++)",
    regex.DOTALL,
)
_MORE_OF_LIST = regex.compile(r"\s*+(?:[-*•]|\d{1,3}[.)])\s|\n*+[ \t]++\S")
_MARKER = regex.compile(r"(?:(?:[-*•>]|#{1,6}|\d{1,2}[.)])\s+)*")
_DATA = regex.compile(
    r"[{};=]\s*$|^(?:def|class|import|from|const|let|var|return|File|at) \S*[.(=\"]|^[$|]|\t.*\t|^\d+[→:|]"
    r"|^[-d][-rwx]{9}"
    r"|^\[?\d{4}-\d\d-\d\d[T ]\d|^\[?(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE)\b|^Traceback|^\w+(?:Error|Exception):"
)
_LETTER = regex.compile(r"[\p{L}\p{M} ]")

_AUXILIARY = r"(?:can|could|would|will|should|shall|do|does|did|is|are|was|were|have|has)(?:n['’]t)?"
_ASKING = rf"(?:what|which|who|where|when|why|how|any|anything|please|{_AUXILIARY})\b"
_QUESTION = regex.compile(
    r"[?？؟][!\"”')*\s\p{So}]{0,8}$|(?:ですか|ますか|吗)。?$"
    rf"|^(?:(?:what|which|who|where|why|how(?: \w+)?)(?:['’]s| {_AUXILIARY})|how to"
    r"|(?:can|could|would|do|did|are|should) (?:you|i|we))\b[^.!]*$",
    regex.IGNORECASE,
)
_CLAUSE_BREAK = r"(?:[,;:]\s|\s[-–]\s|—)\s{0,3}"
_BEFORE_QUESTION = regex.compile(
    rf"^(?:(?:since|as|because|given that|now that) )?(?P<statement>(?!{_ASKING}|if\b|¿).+?)"
    rf"(?:(?:{_CLAUSE_BREAK}(?:(?:so|and|but) )?| (?:so|but) ){_ASKING}| (?:and )?(?:can|could) you\b|,? ?¿)",
    regex.IGNORECASE,
)
_WITHIN_QUESTION = regex.compile(
    r"\b(?:(?:remember|note|keep in mind|know|mention|tell you) that|did I (?:mention|tell you)(?: that)?"
    r"|(?:given(?: that)?|since|because|considering|now that)(?= (?:I|we|my|our)\b))"
    r" (?!we (?:last|talked|spoke|caught up)\b)(?P<statement>[^?]+)",
    regex.IGNORECASE,
)
# In other languages we know no question words, but the question is nearly always the last clause.
_BEFORE_LAST_CLAUSE = regex.compile(r"^(?P<statement>[^¿]+)[,;，、،—][^,;，、،—]+$")


def sentences(passage: Excerpt) -> Iterator[tuple[Excerpt, Reason | None]]:
    """Each with a reason, if its form alone shows that it is no memory."""
    text = passage.text
    for start, end in sentence_bounds(text):
        sentence = passage.part(start, end)
        if marker := _MARKER.match(sentence.text):
            sentence = sentence.part(marker.end(), len(sentence.text))
        if not sentence.text:
            continue
        if _is_data(sentence.text):
            yield sentence, Reason.CODE_OR_DATA
        else:
            yield sentence, Reason.QUESTION if _QUESTION.search(sentence.text) else None


def statement_in(question: Excerpt, is_english: bool) -> Excerpt | None:
    """The "I'm vegan" of "I'm vegan, what can I cook?"."""
    patterns = [_BEFORE_QUESTION, _WITHIN_QUESTION] if is_english else [_BEFORE_QUESTION, _BEFORE_LAST_CLAUSE]
    for pattern in patterns:
        if match := pattern.search(question.text):
            return question.part(*match.span("statement"))
    return None


def sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for block in _BLOCK.finditer(text):
        is_short = len(block[0]) <= LONGEST_BLOCK
        if not block["code"] and (not is_short or _MORE_OF_LIST.match(text, block.end())):
            continue  # its items are read one by one, each with the lead-in
        before = list(_prose_bounds(text, done, block.start()))
        if is_short and before and text[slice(*before[-1])].rstrip().endswith(":"):
            yield from before[:-1]
            yield before[-1][0], block.end()
        else:
            yield from before
            yield block.span()
        done = block.end()
    yield from _prose_bounds(text, done, len(text))


def _prose_bounds(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stops = [match.span() if match[0] == r"\n" else (match.end(),) * 2 for match in _END.finditer(text, start, end)]
    for stop, following in [*stops, (end, end)]:
        while stop - start > LONGEST_SENTENCE:
            space = text.rfind(" ", start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE)
            cut = space if space > 0 else start + LONGEST_SENTENCE
            yield start, cut
            start = cut
        if text[start:stop].strip():
            yield start, stop
        start = following


def _is_data(text: str) -> bool:
    first_line = text.partition("\n")[0]
    if first_line.startswith("```") or _DATA.search(first_line):
        return True
    return len(_LETTER.findall(first_line)) < 0.5 * len(first_line)
