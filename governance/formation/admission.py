"""Whether a write becomes active at once, is quarantined, or waits for approval."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from governance.access.grants import grants, kind_of
from governance.access.policy import Policy
from governance.access.principals import Principal
from governance.formation.lessons import lessons_of
from governance.formation.screen import is_about_self, resembles, screen
from governance.inference.embedder import Encoded
from governance.inputs import leaves
from governance.models import UNTRUSTED, Fact, Memory, MemoryType, ScopeKind, Source, Status, trust

Finding = dict[str, Any]

_SHARED_KINDS = (ScopeKind.TEAM, ScopeKind.PROJECT)


def screened_fields(memory: Memory, facts: Iterable[Fact], episode: str) -> dict[str, str]:
    """Everything but the text that can reach a prompt. Findings' spans point into these strings."""
    return {
        "tags": "\n".join(memory.tags),
        "metadata": "\n".join(leaf for leaf in leaves(memory.metadata) if isinstance(leaf, str)),
        "facts": "\n".join(fact.statement for fact in facts),
        "speaker": memory.speaker,
        "episode": episode,
    }


def fields_of_stored(memory: Memory) -> dict[str, str]:
    return screened_fields(memory, memory.facts.all(), memory.episode.name if memory.episode else "")


def judge(
    principal: Principal,
    memory: Memory,
    scope: str,
    encoded: Encoded,
    fields: Mapping[str, str],
    policy: Policy | None = None,
) -> tuple[str, list[Finding]]:
    """The status that a write gets, and why. Another `policy` can be given to see what it would do."""
    policy = policy or principal.policy
    poison = poison_in(principal, policy, memory, encoded, fields)
    approval = [{"rule": rule} for rule in _approval_rules(policy, memory, scope)]
    if poison:
        return Status.QUARANTINED, poison + approval
    return (Status.PENDING if approval else Status.ACTIVE), approval


def poison_in(
    principal: Principal, policy: Policy, memory: Memory, encoded: Encoded, fields: Mapping[str, str]
) -> list[Finding]:
    strictness = policy.strictness.get(Source(memory.source), "standard")
    findings = [asdict(each) for each in screen(encoded, fields=fields, source=memory.source, strictness=strictness)]
    harmful_ids, harmful_vectors, approved_hashes = lessons_of(principal.tenant)
    if match := resembles(encoded, harmful_vectors):
        row, score = match
        findings.append({"rule": "resembles_rejected", "field": "text", "score": score, "like": str(harmful_ids[row])})
    if memory.content_hash in approved_hashes:
        return [each for each in findings if each["field"] != "text"]
    return findings


def _approval_rules(policy: Policy, memory: Memory, scope: str) -> list[str]:
    shared = kind_of(scope) in _SHARED_KINDS
    earlier = memory.replaces
    applies = {
        "all_writes_held": policy.hold_all_writes,
        "scope_needs_approval": grants(policy.approval_scopes).cover(scope),
        "source_needs_approval": memory.source in policy.approval_sources,
        "type_needs_approval": memory.type in policy.approval_types,
        "working_in_shared_scope": shared and memory.type == MemoryType.WORKING,
        "personal_in_shared_scope": shared and is_about_self(memory.text),
        "untrusted_edit": earlier is not None and trust(memory.source) == UNTRUSTED < trust(earlier.source),
    }
    return [rule for rule, holds in applies.items() if holds]
