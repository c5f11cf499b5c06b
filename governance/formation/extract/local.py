"""The default extractor. It chooses and groups the speakers' own sentences, so it cannot invent anything."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, groupby

from governance.formation.extract.compose import compose
from governance.formation.extract.facts import stated_fact
from governance.formation.extract.lists import may_disown
from governance.formation.extract.reading import Sentence
from governance.formation.extract.records import Excerpt, Extracted, Extraction, Fact, Reason
from governance.formation.extract.sentences import statement_in
from governance.formation.extract.worth import PERSONAL, Worth, worth
from governance.language.words import words

LONGEST_MEMORY = 500
MOST_FROM_USER = 200  # memories from one message
MOST_FROM_OTHERS = 5
LEAD_IN_JUDGED = 200  # characters
LONGEST_BARE_ANSWER = 6  # words
LONGEST_SEPARATE = 8  # words; short statements in a row are separate facts, where longer ones tell one story
IMPORTANCE = {"procedural": 0.7, "semantic": 0.6, "episodic": 0.5}

_REFERS_BACK = re.compile(
    r"^(?:and|but|so|plus|then|here|there|otherwise)\b|\b(?:it|its|he|she|they|him|her|his|them|their|this|these|those)\b"
    r"|^that\b",
    re.IGNORECASE,
)
_ADDRESSES_LISTENER = re.compile(r"\byour?\b", re.IGNORECASE)
_ASKS_ABOUT_LISTENER = re.compile(r"\b(?:what|which|where|when|who|how (?:many|much|old|long))\b.*\byour?\b", re.I)
_OFFERS_HELP = re.compile(
    r"\b(?:help|anything else|for you|would you like|do you (?:need|want|think|mean))\b", re.IGNORECASE
)
_OWN_SUBJECT = re.compile(r"\b(?:I|we|my|our|you|thanks?|no|nothing|not|sure|ok|okay|yes)\b", re.IGNORECASE)


@dataclass
class Group:
    sentences: list[Excerpt]
    worth: Worth
    fact: Fact | None = None
    question: Excerpt | None = None
    lead_ins: tuple[Excerpt, ...] = ()


def extract_locally(sentences: Iterable[Sentence], start: int, owner: str, report: Extraction) -> None:
    asked: Excerpt | None = None
    for position, of_message in groupby(sentences, key=lambda each: each.excerpt.span.position):
        message = list(of_message)
        if position >= start:
            groups = _groups(message, asked, owner, report)
            report.memories += [_memory(group) for group in _without_minor(groups, report)]
        questions = [each.excerpt for each in message if each.is_question and each.excerpt.is_trusted]
        asked = questions[-1] if questions else None


def _groups(message: list[Sentence], asked: Excerpt | None, owner: str, report: Extraction) -> list[Group]:
    if asked and _is_bare_answer(message, asked):
        return [Group([message[0].excerpt], Worth(1.0, "semantic", Reason.CHATTER), question=asked)]
    statements = list(_statements(message, asked, owner, report))
    best = max((each.worth.score for each in statements), default=0)
    are_kept = [each.worth.is_kept(is_best=each.worth.score == best) for each in statements]
    lists = {each.lead_ins for each in compress(statements, are_kept) if each.lead_ins}
    lead_ins = {lead_in for of_list in lists for lead_in in of_list}
    questions = {each.excerpt for each in message if each.is_question}  # what they introduce is mostly tasks
    groups: list[Group] = []
    for group, is_kept in zip(statements, are_kept, strict=True):
        [sentence] = group.sentences
        if sentence in lead_ins:
            continue  # it is kept with its items
        # A user's list is kept whole: "Eggs" says little, but matters as much as the items around it.
        is_of_kept_list = sentence.source == "user" and group.lead_ins in lists and questions.isdisjoint(group.lead_ins)
        if not is_kept and not is_of_kept_list:
            report.drop(sentence, group.worth.reason)
        elif groups and _continues(groups[-1], group):
            groups[-1].sentences.append(sentence)
            groups[-1].fact = None  # or the end of the fact would retire the rest of the text with it
        else:
            groups.append(group)
    if asked and groups and _leans_on(groups[0], asked):
        groups[0].question = asked
    return groups


def _statements(message: list[Sentence], asked: Excerpt | None, owner: str, report: Extraction) -> Iterator[Group]:
    """Each as a group of one."""
    introducing = {lead_in for each in message for lead_in in each.lead_ins}
    for sentence, is_question, lead_ins in message:
        if is_question and sentence in introducing:
            yield Group([sentence], Worth(0.0, "semantic", Reason.QUESTION))  # it stands or falls with its items
        elif is_question:
            statement = statement_in(sentence, worth(sentence).is_english) if sentence.is_trusted else None
            if statement and (judged := worth(statement)).is_kept():
                yield _single(statement, judged, lead_ins, owner)
            else:
                report.drop(sentence, Reason.QUESTION)
        elif asked and _is_looked_up(sentence, asked):
            report.drop(sentence, Reason.GENERAL_KNOWLEDGE)
        else:
            yield _single(sentence, worth(sentence), lead_ins, owner)


def _single(sentence: Excerpt, alone: Worth, lead_ins: tuple[Excerpt, ...], owner: str) -> Group:
    if not lead_ins:
        return Group([sentence], alone, stated_fact(sentence, owner))
    fact = None if may_disown(lead_ins) else stated_fact(sentence, owner)
    in_list = worth(sentence, " ".join(each.text for each in lead_ins)[:LEAD_IN_JUDGED])
    return Group([sentence], in_list if in_list.is_kept(is_best=False) else alone, fact, lead_ins=lead_ins)


def _leans_on(group: Group, asked: Excerpt) -> bool:
    """Whether an answer needs its question beside it, as "It's about a lighthouse" does."""
    answer = group.sentences[0]
    is_reply = (asked.source, asked.speaker) != (answer.source, answer.speaker)
    if not is_reply or group.fact or _OFFERS_HELP.search(asked.text):
        return False
    if answer.speaker and asked.speaker:
        is_put_to_them = _ADDRESSES_LISTENER.search(asked.text)
        return bool(is_put_to_them or _REFERS_BACK.search(answer.text)) or not PERSONAL.search(answer.text)
    # An assistant's question lowers the memory's trust, so it is added only when nothing else names the subject.
    return answer.source == "user" and bool(_REFERS_BACK.match(answer.text))


def _is_looked_up(sentence: Excerpt, asked: Excerpt) -> bool:
    """An assistant's answer, when neither it nor the question is about anyone present."""
    is_personal = PERSONAL.search(f"{asked.text} {sentence.text}") or _ADDRESSES_LISTENER.search(asked.text)
    return sentence.source == "assistant" and not sentence.speaker and not is_personal


def _is_bare_answer(message: list[Sentence], asked: Excerpt) -> bool:
    """Such as "Lisbon." after "Where do you live?"."""
    answer, is_question, _ = message[0]
    if len(message) > 1 or is_question or answer.source != "user" or not _ASKS_ABOUT_LISTENER.search(asked.text):
        return False
    if len(answer.text.split()) > LONGEST_BARE_ANSWER or _OWN_SUBJECT.search(answer.text):
        return False
    return not _OFFERS_HELP.search(asked.text) and bool(words(answer.text))


def _continues(group: Group, following: Group) -> bool:
    first, sentence = group.sentences[0], following.sentences[0]
    if first.source != sentence.source or sentence.span.end - first.span.start > LONGEST_MEMORY:
        return False
    if group.lead_ins or following.lead_ins:  # one item, one memory
        between = first.message.content[group.sentences[-1].span.end : sentence.span.start]
        return group.lead_ins == following.lead_ins and not between.strip() and not between.endswith("\n")
    if _REFERS_BACK.search(sentence.text):
        return True
    if group.fact or following.fact or "procedural" in (group.worth.type, following.worth.type):
        return False
    return first.is_trusted and max(len(first.text.split()), len(sentence.text.split())) > LONGEST_SEPARATE


def _without_minor(groups: list[Group], report: Extraction) -> list[Group]:
    best_first = sorted(groups, key=lambda group: -group.worth.score)
    minor = [group for group in best_first if group.sentences[0].source == "user"][MOST_FROM_USER:]
    minor += [group for group in best_first if group.sentences[0].source != "user"][MOST_FROM_OTHERS:]
    for group in minor:
        for sentence in group.sentences:
            report.drop(sentence, Reason.MINOR)
    gone = {id(group) for group in minor}
    return [group for group in groups if id(group) not in gone]


def _memory(group: Group) -> Extracted:
    evidence = [*group.lead_ins, *group.sentences]
    first = min(evidence, key=lambda each: each.is_trusted)  # if any of it is quoted, none is put in the sender's name
    text = " ".join(sentence.text for sentence in evidence)
    if group.question:
        text, evidence = f"{text} (asked: {group.question.text})", [group.question, *evidence]
    if first.speaker:
        text = f"{first.speaker}: {text}"
    elif not first.is_trusted and first.message.role in ("user", "assistant"):
        text = f"Quoted: {text}"

    importance = 0.9 if group.worth.is_asked_for else IMPORTANCE[group.worth.type]
    if not first.is_trusted:
        importance -= 0.2
    return compose(text, evidence, group.worth.type, importance, [group.fact] if group.fact else [])
