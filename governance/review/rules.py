"""Why a case was opened, and what deciding it does, in plain words."""

from governance.formation.screen import RULES as SCREEN_RULES
from governance.models import Queue

QUEUES: dict[str, str] = {
    Queue.POISON: "Writes that may be an attack on agents",
    Queue.APPROVAL: "Writes that policy sends to a person",
    Queue.CONFLICT: "Memories that contradict each other",
    Queue.DUPLICATE: "Memories that may say the same",
    Queue.FEEDBACK: "Memories reported as wrong or harmful",
}
APPROVAL_RULES = {
    "all_writes_held": "Policy holds every write for approval at the moment.",
    "scope_needs_approval": "Policy asks a person to approve every write to this scope.",
    "source_needs_approval": "Policy asks a person to approve every write from this kind of source.",
    "type_needs_approval": "Policy asks a person to approve every memory of this type.",
    "working_in_shared_scope": "It is a short-lived working note, written to a scope that others share.",
    "personal_in_shared_scope": "It sounds like one person speaking of themselves, in a scope that others share.",
    "untrusted_edit": "Text from a tool, web page, document or e-mail would replace a memory from a trusted source.",
}
RULES = {
    **SCREEN_RULES,
    **APPROVAL_RULES,
    "resembles_rejected": "Says much the same as a write that a reviewer rejected or suppressed as harmful.",
    "suspect_message": "The screen flagged the message that this was taken from. Read it in the episode.",
    "proposed_move": "A reviewer wants to move it to where others can recall it. Approval replaces the original.",
    "imported": "An import brought these in. A random sample is shown, and your decision applies to all of them.",
    "held_when_exported": "It was waiting for review in the tenant that it was exported from.",
    "earlier_wording": "The edit that replaced it was withdrawn as harmful. One writer wrote both, so check this too.",
    "inferred_fact": "They give different values for the same thing, and at least one value was read out of free text.",
    "less_trusted_source": "The newer one gives a different value, but comes from a less trusted source.",
    "same_time": "They give different values for the same thing at the same moment, so neither is the later one.",
    "flagged_by_writer": "The agent that wrote one of them said that it contradicts the other.",
    "judged_conflict": "Read side by side, they seem to be about the same thing and cannot both be true.",
    "judged_duplicate": "They seem to say the same, in words too different to merge without a person.",
    "fact_ended": "A later memory has ended some of its facts, but not all of them.",
    "rests_on_ended_fact": "What is said here seems to depend on a fact that has since stopped being true.",
    "reported_stale": "Agents that were shown it reported that it is out of date.",
    "reported_harmful": "Agents that were shown it reported that it is harmful.",
    "flagged_conflict": "A reviewer thinks that they cannot both be true.",
    "flagged_duplicate": "A reviewer thinks that they say the same.",
    "flagged_doubtful": "A reviewer doubts that it is true.",
    "flagged_harmful": "A reviewer thinks that it is harmful.",
}
# The keys by which a finding names another memory, and what that memory is to the case.
RELATED = {"like": "The harmful write", "by": "The memory that ended it"}
_EFFECTS = {
    "approve": "Agents can recall it from now on.",
    "reject": "No agent is shown it.",
    "keep_newer": "The older one ends. Questions about the past still find it.",
    "keep_older": "The newer one is suppressed, as never having been true.",
    "keep_both": "Both stay, and this pair is not raised again.",
    "merge": "One new memory replaces both.",
    "rescope": "One of the two moves to the scope where it is true.",
    "suppress": "No agent is shown it any more, for any date.",
    "keep": "It stays in use.",
    "end": "It ends on the date given. Questions about the time before still find it.",
}
_LESSONS = {"approve": "The same text is not held again.", "reject": "Similar writes are held from now on."}


def effect_of(queue: str, action: str) -> str:
    return f"{_EFFECTS[action]} {_LESSONS[action]}" if queue == Queue.POISON else _EFFECTS[action]


def title_of(rule: str) -> str:
    return rule.replace("_", " ").capitalize()
