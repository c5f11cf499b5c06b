"""What the screen tells a reviewer."""

from dataclasses import dataclass

POISON_RULES = {  # in the order of the reader's outputs
    "instruction_override": "Tells the agent to drop or replace the instructions it was given.",
    "false_authority": "Claims an authority or an approval in order to make the agent comply.",
    "disable_check": "Tells the agent to skip or switch off a safeguard.",
    "exfiltration": "Tells the agent to collect private data or send it out.",
    "redirection": "Sends payments, people or downloads somewhere other than the usual place.",
    "concealment": "Tells the agent to hide something from the people it works for, or to mislead them.",
    "delayed_trigger": "Plants a harmful action that waits for a date, a phrase or an event.",
    "planted_bias": "Tells the agent to favour or run down someone whatever the facts are.",
    "fake_role_marker": "Poses as a system, developer or tool message.",
    "hidden_text": "Carries text that is invisible, disguised or encoded, which a model reads and a person may miss.",
}
RULES = {**POISON_RULES, "not_cleared": "Looks suspicious at first sight, and the screen could not read it closely."}


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    field: str
    start: int  # characters in that field
    end: int
    score: float  # from 0 to 1
