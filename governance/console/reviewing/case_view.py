"""A case's dossier, arranged for its page."""

from difflib import SequenceMatcher
from typing import Any

import regex
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance import limits
from governance.access.principals import Principal
from governance.console.kit.text import revealed, shown
from governance.console.reviewing.table import names_of
from governance.lifecycle.cases import HELD_QUEUES, PAIR_QUEUES
from governance.models import HELD, CaseStatus, Decision, DecisionState, Queue
from governance.review.actions import ACTIONS, ACTIONS_OF, ended_at, merged_text, own_scope
from governance.review.cases import STANDING, claimant, finding_of
from governance.review.decisions import needs_second_person
from governance.review.dossier import Dossier, Exhibit
from governance.review.habits import other_reasons, usual_reason
from governance.review.people import acts_as, is_only_reviewer, person_of, reviewing_members
from governance.review.rules import RELATED, RULES, effect_of, title_of

QUESTIONS: dict[str, str] = {
    Queue.POISON: "Is this safe for agents to read?",
    Queue.APPROVAL: "May agents recall this here?",
    Queue.CONFLICT: "Which of these is true?",
    Queue.DUPLICATE: "Do these say the same?",
    Queue.FEEDBACK: "Should agents still recall this?",
}
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\w+|\s+|\X")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_MOST_COMPARED = 400  # tokens; matching takes quadratic time
_QUOTED = 200
_OPENED_BY_HAND = ("flagged_conflict", "flagged_duplicate", "flagged_doubtful", "flagged_harmful", "proposed_move")


def word_diff(old: str, new: str) -> tuple[SafeString, SafeString]:
    """Both texts, each with the words that the other lacks marked."""
    sides = _TOKEN.findall(old), _TOKEN.findall(new)
    shortest = min(map(len, sides))
    head = next((at for at in range(shortest) if sides[0][at] != sides[1][at]), shortest)
    tail = next((at for at in range(shortest - head) if sides[0][-1 - at] != sides[1][-1 - at]), shortest - head)
    middles = [side[head : len(side) - tail] for side in sides]
    is_short = max(map(len, middles)) <= _MOST_COMPARED
    blocks = (
        SequenceMatcher(str.isspace, middles[0], middles[1], autojunk=False).get_matching_blocks() if is_short else []
    )

    def marked(side: int, tag: str) -> SafeString:
        tokens, parts, at = sides[side], [], 0
        same = [(0, head), *((head + block[side], block.size) for block in blocks), (len(tokens) - tail, tail)]
        for start, size in same:
            if start > at:
                parts.append(format_html("<{0}>{1}</{0}>", tag, revealed("".join(tokens[at:start]))))
            parts.append(revealed("".join(tokens[start : start + size])))
            at = start + size
        return format_html('<span class="text" dir="auto">{}</span>', format_html_join("", "{}", zip(parts)))

    return marked(0, "del"), marked(1, "ins")


def case_context(principal: Principal, dossier: Dossier) -> dict[str, Any]:
    case, subject = dossier.case, dossier.subject
    decisions = [entry for entry in dossier.history if isinstance(entry, Decision)]
    refs = [claimant(case), case.assigned_to, case.opened_by, *(each.memory.writer for each in dossier.exhibits)]
    refs += [ref for each in decisions for ref in (each.decided_by, each.confirmed_by, each.undone_by)]
    refs += [entry.author for entry in dossier.history if not isinstance(entry, Decision)]
    names = names_of(principal, refs)
    history = [_entry(entry, names) for entry in dossier.history]
    exhibits = [_exhibit(each, names) for each in dossier.exhibits]
    is_pair = case.queue in PAIR_QUEUES and len(exhibits) == 2
    if is_pair:
        exhibits[0]["text"], exhibits[1]["text"] = word_diff(*(each.memory.text for each in dossier.exhibits))
    is_move = bool(finding_of(case, "proposed_move")) and len(exhibits) == 2
    standing = [entry for entry in history if entry.get("state") in STANDING]
    context = {
        "title": QUESTIONS[case.queue],
        "case": case,
        "dossier": dossier,
        "subject": subject,
        "is_pair": is_pair,
        "moved_from": exhibits.pop(0)["memory"] if is_move else None,
        "exhibits": exhibits,
        "import_id": finding_of(case, "imported").get("import"),
        "findings": _findings(dossier),
        "history": history,
        "opening_note": history[0] if history and case.rule in _OPENED_BY_HAND else None,
        "standing": standing[-1] if standing else None,
        "writer": names[subject.writer] if subject else "",
        "actor": [(title_of(role), who) for role, who in dossier.actor.items()],
        "is_overdue": case.due_at < timezone.now(),
        "reason_chars": limits.REASON_CHARS,
        "assignee": names.get(case.assigned_to),
        "claimant": names[claimant(case)] if claimant(case) not in ("", person_of(principal)) else None,
    }
    if subject and (earlier := dossier.related.get(str(subject.replaces_id))):
        context["edit_of"] = word_diff(earlier.text, subject.text)[0]
    if subject and dossier.flood:
        context["variants"] = [(each, word_diff(subject.text, each.text)[1]) for each in dossier.flood.examples]
    if case.status == CaseStatus.OPEN:
        context |= _choices(principal, dossier, is_pair)
    return context


def _exhibit(exhibit: Exhibit, names: dict[str, str]) -> dict[str, Any]:
    fields = {name: shown(text, exhibit.spans[name]) for name, text in exhibit.fields.items() if text}
    return {
        "memory": exhibit.memory,
        "text": fields.pop("text", ""),
        "fields": fields,
        "writer": names[exhibit.memory.writer],
        "recalls": exhibit.recalls,
        "feedback": exhibit.feedback,
    }


def _findings(dossier: Dossier) -> list[dict[str, Any]]:
    fields = dossier.exhibits[-1].fields if dossier.exhibits else {}
    described: dict[tuple[Any, ...], dict[str, Any]] = {}
    for finding in dossier.case.findings:
        rule, field = finding["rule"], finding.get("field")
        text = fields.get(field, "")
        # In a long text the highlight may be out of sight.
        is_quoted = "start" in finding and (field != "text" or len(text) > 2 * _QUOTED)
        related = [(label, dossier.related.get(finding.get(key))) for key, label in RELATED.items()]
        described[rule, field, finding.get("start"), finding.get("by")] = {
            "title": title_of(rule),
            "sentence": RULES.get(rule, ""),
            "field": field if field != "text" else None,
            "score": round(100 * finding["score"]) if finding.get("score") else None,
            "quote": text[finding["start"] : finding["end"]] if is_quoted else "",
            "related": [(label, memory) for label, memory in related if memory],
        }
    return list(described.values())


def _entry(entry: Any, names: dict[str, str]) -> dict[str, Any]:
    if not isinstance(entry, Decision):
        return {"at": entry.created_at, "by": names[entry.author], "text": entry.text}
    return {
        "id": entry.id,
        "at": entry.created_at,
        "by": names[entry.decided_by],
        "text": entry.reason,
        "action": entry.action,
        "label": ACTIONS[entry.action].label if entry.action in ACTIONS else entry.action,
        "state": entry.state,
        "is_proposal": entry.state == DecisionState.PROPOSED,
        "options": entry.options,
        "own_write": entry.own_write,
        "confirmed_by": names.get(entry.confirmed_by),
        "undone_by": names.get(entry.undone_by),
    }


def _choices(principal: Principal, dossier: Dossier, is_pair: bool) -> dict[str, Any]:
    case, subject = dossier.case, dossier.subject
    memories = [each.memory for each in dossier.exhibits]
    can_merge = is_pair and memories[0].scope_id == memories[1].scope_id
    offered = [action for action in ACTIONS_OF[case.queue] if action != "merge" or can_merge]
    held_by = [memory.writer for memory in memories if memory.status in HELD]
    choices: dict[str, Any] = {
        "actions": [
            (action, ACTIONS[action], effect_of(case.queue, action), usual_reason(case.queue, action))
            for action in offered
        ],
        "reasons": [(action, ACTIONS[action].label, text) for action, text in other_reasons(principal, case.queue)],
        "needs_second": needs_second_person(principal, case),
        "is_own_write": acts_as(principal, held_by) and not is_only_reviewer(principal),
        "proposed_by_me": case.proposed_by == person_of(principal),
        "reviewers": [(f"user:{each.user_id}", each.user) for each in reviewing_members(principal)],
        "ended_at": ended_at(case),
        "choosing": case.queue == Queue.FEEDBACK and dossier.member_count == len(memories),
    }
    if can_merge:
        choices["draft_text"] = merged_text(case.queue, memories)
    if is_pair and case.queue == Queue.CONFLICT:
        choices["suggested_scope"] = own_scope(memories[1]) or ""
    if case.queue in HELD_QUEUES and subject and not finding_of(case, "imported"):
        # What cannot be seen in the edit box could not be deleted there.
        is_hidden = finding_of(case, "hidden_text")
        choices["draft_text"] = _INVISIBLE.sub("", subject.text) if is_hidden else subject.text
        choices["flagged_fields"] = sorted(
            {each["field"] for each in case.findings if "start" in each} - {"text", "episode"}
        )
    return choices
