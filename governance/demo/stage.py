"""The tenants, people and agents that the sample story is about."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.access.keys import NewKey, create_key
from governance.access.principals import OPERATOR, Principal, for_key, system
from governance.formation.inputs import Write
from governance.formation.write import write_memories
from governance.inputs import parse
from governance.models import Role
from governance.recall.inputs import RecallRequest
from governance.recall.search import recall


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
        return write_memories(self.agent(agent), [write])[0].memory

    def recall(self, agent: str, scopes: list[str], query: str, **fields: Any) -> dict[str, Any]:
        return recall(self.agent(agent), parse(RecallRequest, {"query": query, "scopes": scopes, **fields}))


@dataclass
class Stage:
    shop: Company  # sells outdoor gear, and has support, coding and research agents
    travel: Company  # a travel agency with a concierge agent
