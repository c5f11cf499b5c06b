"""The fixtures that a policy would break."""

from functools import cache
from uuid import UUID

from governance.access.policy import Policy
from governance.access.principals import Principal, system
from governance.access.redacting import redactor_under
from governance.evaluation.checking import Checked, Conditions, would_start_failing
from governance.formation import admission
from governance.inference.embedder import default_encoder
from governance.models import Memory, Verdict


def broken_by(principal: Principal, policy: Policy) -> list[Checked]:
    """By its ranking, and by what the rescan that follows it would redact or quarantine."""
    asker, redactor = system(principal.tenant), redactor_under(policy, principal.tenant_id)
    vars(asker)["policy"] = policy  # in place of the stored one

    @cache
    def would_be_held(memory_id: UUID) -> bool:
        if policy.strictness == principal.policy.strictness:
            return False
        memory = Memory.objects.select_related("scope", "episode").get(id=memory_id)
        if memory.verdict == Verdict.APPROVED:
            return False
        encoded, fields = default_encoder().encode(memory.text), admission.fields_of_stored(memory)
        return bool(admission.poison_in(asker, policy, memory, encoded, fields))

    reworded = cache(lambda text: redactor.text(text).text)
    return list(would_start_failing(Conditions(asker, reworded=reworded, withheld=would_be_held)))
