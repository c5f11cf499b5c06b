"""Other systems' memories. A later export repeats them with changes, which must neither revive nor double them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import Field

from governance.access import gate
from governance.formation.drafts import prepare_all
from governance.formation.inputs import Write
from governance.lifecycle import states
from governance.models import HELD, ONCE_TRUE, Memory, Status
from governance.transfer import ledger
from governance.transfer.formats.records import Origin
from governance.transfer.steps import Commit, Run

_STATED_BY = ("text", "type", "episode", "observed_at", "valid_from", "valid_to")
_WITHDRAWN = (Status.FORGOTTEN, Status.SUPPRESSED, Status.REJECTED)


class Arrival(Write):
    where: str = Field(exclude=True)
    origin: Origin | None = Field(exclude=True)

    @property
    def statement(self) -> tuple[object, ...]:
        """What makes it the same record, whatever has become of its tags, metadata and the like."""
        if self.origin:
            return self.scope, self.origin.key, self.text
        return self.scope, *(getattr(self, name) for name in _STATED_BY)

    def amends(self, other: "Arrival") -> bool:
        """Then it needs a later step than the other, so that it finds what that one stored."""
        return self.text == other.text and self.statement == other.statement and self.model_dump() != other.model_dump()


@dataclass(frozen=True)
class _Digests:
    whole: str  # Of every field. Only looked up: the ledger of an older data folder has no other kind.
    statement: str
    latest: str  # Leads to the record's last imported version. Empty if it has no versions.


def _digests(tenant_id: UUID, arrival: Arrival) -> _Digests:
    origin = arrival.origin
    return _Digests(
        ledger.digest_of(tenant_id, arrival.model_dump(exclude_unset=True)),
        ledger.digest_of(tenant_id, "statement", arrival.statement),
        ledger.digest_of(tenant_id, "latest", arrival.scope, origin.key) if origin and origin.is_versioned else "",
    )


class _Plan:
    """What one step will do about each of its records."""

    def __init__(self, run: Run, arrivals: Sequence[Arrival]) -> None:
        self.run = run
        self.writes: list[tuple[_Digests, Arrival]] = []
        self.endings: list[tuple[str, Memory, datetime]] = []
        self.skips: list[tuple[str, str]] = []
        distinct = {_digests(run.principal.tenant_id, each): each for each in arrivals}
        self.duplicates = len(arrivals) - len(distinct)
        self.known = ledger.known(digest for each in distinct for digest in (each.whole, each.statement, each.latest))
        self._memories = gate.memories(run.principal).in_bulk(set(self.known.values()))
        for digests, arrival in distinct.items():
            self._place(digests, arrival)

    def _memory(self, digest: str) -> Memory | None:
        return self._memories.get(self.known.get(digest))

    def _take(self, memory: Memory) -> Memory:
        """A step may end or replace a memory only once."""
        return self._memories.pop(memory.id)

    def _is_ours(self, memory: Memory) -> bool:
        return memory.id > self.run.row.id  # Ids sort by time.

    def _place(self, digests: _Digests, arrival: Arrival) -> None:
        same, latest = self._memory(digests.statement), self._memory(digests.latest)
        if latest and self._is_ours(latest):  # One file's records with one id are unrelated.
            latest = None
        if digests.whole in self.known:
            self.duplicates += 1
        elif digests.statement in self.known and not _is_changed_back(arrival, same, latest):
            self._restate(digests, arrival, same)
        elif latest and arrival.observed_at and arrival.observed_at < latest.observed_at:
            self.skips.append((arrival.where, "A later version of the record was imported before."))
        elif latest and _is_later(arrival, latest):
            self._edit(digests, arrival, self._take(latest))
        else:
            self.writes.append((digests, arrival))

    def _restate(self, digests: _Digests, arrival: Arrival, same: Memory | None) -> None:
        if same and arrival.origin and arrival.valid_to and _outlasts(same, arrival.valid_to):
            self.endings.append((arrival.where, self._take(same), arrival.valid_to))
        elif same and not arrival.origin and same.status == Status.ACTIVE and self._is_ours(same):
            self.writes.append((digests, arrival))  # Another row of this file, whose tags and facts the memory gains.
        else:
            self.duplicates += 1

    def _edit(self, digests: _Digests, arrival: Arrival, latest: Memory) -> None:
        versions = {each.status: each for each in Memory.objects.filter(lineage=latest.lineage, id__gte=latest.id)}
        if withdrawn := [status for status in _WITHDRAWN if status in versions]:
            self.skips.append((arrival.where, f"The record has changed, but its memory is {withdrawn[0]} here."))
            return
        if latest.status in (Status.ACTIVE, *HELD):  # While an edit is held, the version before it is in use.
            in_use = Memory.objects.filter(lineage=latest.lineage, scope_id=latest.scope_id, status=Status.ACTIVE)
            arrival = arrival.model_copy(update={"replaces": (in_use.first() or latest).id})
        self.writes.append((digests, arrival))


def _is_later(arrival: Arrival, memory: Memory) -> bool:
    return arrival.observed_at is not None and arrival.observed_at > memory.observed_at


def _is_changed_back(arrival: Arrival, same: Memory | None, latest: Memory | None) -> bool:
    if not same or not latest:
        return False
    return (same.status, latest.status) == (Status.REPLACED, Status.ACTIVE) and _is_later(arrival, latest)


def memories_step(run: Run, arrivals: Sequence[Arrival]) -> Commit:
    plan = _Plan(run, arrivals)
    drafts = prepare_all(run.principal, [arrival for _, arrival in plan.writes]) if plan.writes else []

    def commit() -> None:
        run.row.duplicates += plan.duplicates
        for skip in plan.skips:
            run.skip(*skip)
        for ending in plan.endings:  # First, so that a fact which has since begun again is a memory of its own.
            _end(run, *ending)
        entries = {}
        for (digests, _), saved in zip(plan.writes, run.save(drafts), strict=True):
            entries[digests.statement] = saved.memory
            if digests.latest and saved.created:  # A memory that was here already is not the record's to replace.
                entries[digests.latest] = saved.memory
        ledger.enter(entries, moving=entries.keys() & plan.known.keys())

    return commit


def _end(run: Run, where: str, memory: Memory, at: datetime) -> None:
    """An export can only bring the end forward, so an older one revives nothing."""
    (memory,) = states.locked([memory])
    if not _outlasts(memory, at):
        run.row.duplicates += 1
    elif memory.status in HELD:
        run.skip(where, "The record has ended, but its memory awaits review. Import the file again after that.")
    elif memory.evidence.count() > 1:
        run.skip(where, "The record has ended, but its memory has other evidence too, and stays as it is.")
    else:
        states.end(run.principal, memory, states.Why("ended_at_source", cause=run.row.id), at=at)
        run.row.stored += 1


def _outlasts(memory: Memory, end: datetime) -> bool:
    is_longer = memory.expires_at is None or memory.expires_at > max(end, memory.valid_from)
    return is_longer and memory.status in (*ONCE_TRUE, *HELD)
