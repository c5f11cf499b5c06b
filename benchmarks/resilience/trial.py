"""One run under load, and what it found."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from benchmarks.harness import print_table, seconds
from benchmarks.resilience.reckoning import faults_found, is_whole
from benchmarks.resilience.rig import Rig
from benchmarks.resilience.traffic import Caller, Ledger, traffic
from tests.server import ServedTenant, wait_until


@dataclass
class Trial:
    """One fault on one database."""

    database: str
    clients: int
    seconds: float  # how long a lasting fault lasts
    kills: int = 0
    ledger: Ledger = field(default_factory=Ledger)
    findings: dict[str, object] = field(default_factory=dict)
    faults: dict[str, int] = field(default_factory=dict)  # each must be nought

    @contextmanager
    def under_load(self, installed: Rig, *excused: int) -> Iterator[ServedTenant]:
        """Afterwards, everything is held to account. `excused` are the failures that this fault may cause."""
        with installed.server as server:
            tenant = server.new_tenant()
            self.witness = Caller(server.new_tenant(), Ledger())
            with traffic(tenant, self.ledger, self.clients):
                wait_until(lambda: len(self.ledger.statuses) > 50)
                yield tenant
            answers = self.ledger.answers
            self.faults |= faults_found(server, tenant, self.ledger)
            self.faults["Other failed requests"] = sum(
                number for status, number in answers.items() if not 200 <= status < 300 and status not in excused
            )
        self.findings["Answers"] = ", ".join(f"{status or 'none'}: {answers[status]:,}" for status in sorted(answers))

    def recovery(self) -> float:
        return seconds(lambda: wait_until(lambda: is_whole(self.witness), 300))

    def report(self, title: str) -> bool:
        """True if it passed."""
        print_table((title, self.database), [*self.findings.items(), *((k, int(v)) for k, v in self.faults.items())])
        return not any(self.faults.values())
