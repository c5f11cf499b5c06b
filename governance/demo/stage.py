"""The tenants, people and agents that the sample story is about."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from governance.access.keys import NewKey, create_key
from governance.access.principals import OPERATOR, Principal, for_key, system
from governance.evaluation.feedback import FeedbackInput, give_feedback
from governance.formation.inputs import Write
from governance.formation.write import write_memories
from governance.inputs import parse
from governance.models import Evidence, Feedback, Memory, Outcome, Recall, Role
from governance.recall.inputs import RecallRequest
from governance.recall.search import recall


def backdate(rows: QuerySet[Any], **age: float) -> None:
    """The story is told in seconds, so its rows are aged by hand. The audit log keeps the true times."""
    rows.update(created_at=F("created_at") - timedelta(**age))


@dataclass
class Company:
    admin: Principal
    reviewer: Principal
    _agents: dict[str, Principal] = field(default_factory=dict)

    def agent(self, name: str) -> Principal:
        """An agent's key, made when the story first names it."""
        if name not in self._agents:
            new = NewKey(role=Role.AGENT, name=name, read=["*"], write=["*"])
            key, _ = create_key(system(self.admin.tenant, OPERATOR), new)
            self._agents[name] = for_key(key)
        return self._agents[name]

    def write(self, agent: str, scope: str, text: str, *, days_ago: float = 0, **fields: Any) -> dict[str, Any]:
        observed_at = timezone.now() - timedelta(days=days_ago)
        write = parse(Write, {"text": text, "scope": scope, "observed_at": observed_at, **fields})
        (written,) = write_memories(self.agent(agent), [write])
        if written.created:
            backdate(Memory.objects.filter(id=written.memory["id"]), days=days_ago)
            backdate(Evidence.objects.filter(memory_id=written.memory["id"]), days=days_ago)
        return written.memory

    def recall(
        self,
        agent: str,
        scopes: list[str],
        query: str,
        *,
        days_ago: float = 0,
        finding_it: Outcome | None = None,
        **fields: Any,
    ) -> None:
        """`finding_it` is the agent's feedback on the first result."""
        answer = recall(self.agent(agent), parse(RecallRequest, {"query": query, "scopes": scopes, **fields}))
        if finding_it and answer["items"]:
            hit = {"recall_id": answer["recall_id"], "memory_id": answer["items"][0]["id"]}
            give_feedback(self.agent(agent), FeedbackInput(outcome=finding_it, **hit))
        backdate(Recall.objects.filter(id=answer["recall_id"]), days=days_ago)
        backdate(Feedback.objects.filter(recall_id=answer["recall_id"]), days=days_ago)


@dataclass
class Stage:
    shop: Company  # sells outdoor gear, and has support, coding and research agents
    travel: Company  # a travel agency with a concierge agent
