"""Writing the chain out. It is checked on the way, so that our signature never covers for a broken one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any
from uuid import UUID

from django.db.models import Max, Min
from django.utils import timezone

from governance.audit import chain, keys
from governance.audit.checker import ChainChecker, Tampered
from governance.audit.ocsf import to_ocsf
from governance.audit.signatures import GENESIS, Statement, canonical, timestamp
from governance.audit.verify_file import FORMAT
from governance.audit.verify_live import PROGRESS_STEP, Progress, no_progress, signed_head
from governance.files.spreadsheets import write_csv

_CSV_COLUMNS = ("seq", "at", "action", "actor", "actor_name", "target", "reason", "request_id", "data", "id", "hash")


def _csv_row(event: Statement, names: Mapping[str, str]) -> list[Any]:
    cells = event | {"data": canonical(event["data"]).decode(), "actor_name": names.get(event["actor"], "")}
    return [cells[name] for name in _CSV_COLUMNS]


@dataclass
class Export:
    """The run of events from the first at or after `since` to the last before `until`."""

    tenant_id: UUID
    since: datetime | None = None
    until: datetime | None = None
    progress: Progress = no_progress
    count: int = 0
    problem: str | None = None

    def write(self, form: str, file: IO[bytes], names: Mapping[str, str] | None = None) -> None:
        """`names` are those of the actors, for a spreadsheet's reader."""
        events = (line for line in self.lines() if line["type"] == "event")
        if form == "csv":
            write_csv(file, _CSV_COLUMNS, (_csv_row(each, names or {}) for each in events))
        else:
            file.writelines(
                canonical(line) + b"\n" for line in (map(to_ocsf, events) if form == "ocsf" else self.lines())
            )

    def lines(self) -> Iterator[Statement]:
        head_seq, head_hash = signed_head(self.tenant_id)
        first, last = self._range(head_seq)
        previous = chain.sealed(self.tenant_id).filter(seq=first - 1).values_list("hash", flat=True).first()
        digest = previous or GENESIS
        header = self._header(first, last, digest)
        yield header

        checker = ChainChecker(header["tenant"], keys.keyring(), first, digest)
        end_seq, end_hash = self._next_signature(last, head_seq, head_hash)
        for line in chain.lines(self.tenant_id, first, end_seq):
            try:
                if not self.problem:
                    checker.take(line)
            except Tampered as error:
                self.problem = str(error)
            if line["seq"] <= last:
                yield line
                if line["type"] == "event":
                    self.count, digest = self.count + 1, line["hash"]
                    if self.count % PROGRESS_STEP == 0:
                        self.progress(self.count, last - first + 1)
        try:
            if not self.problem:
                checker.reach(end_seq, end_hash)
        except Tampered as error:
            self.problem = str(error)
        summary = {
            "tenant": header["tenant"],
            "first_seq": first,
            "last_seq": last,
            "count": self.count,
            "hash": digest,
        }
        yield keys.sign({"type": "trailer", "header": header["signature"], "problem": self.problem, **summary})

    def _range(self, head_seq: int) -> tuple[int, int]:
        events = chain.sealed(self.tenant_id).filter(seq__lte=head_seq)
        first, last = 1, head_seq
        if self.since:
            first = events.filter(created_at__gte=self.since).aggregate(seq=Min("seq"))["seq"] or head_seq + 1
        if self.until and self.until <= timezone.now():
            last = events.filter(created_at__lt=self.until).aggregate(seq=Max("seq"))["seq"] or 0
        return first, max(last, first - 1)

    def _next_signature(self, last: int, head_seq: int, head_hash: str) -> tuple[int, str]:
        """Where to stop checking: the first genuine checkpoint at or after the last event."""
        covering = chain.covering(self.tenant_id, last)
        if covering and last <= covering.seq < head_seq:
            return covering.seq, covering.hash  # its signature is checked when the run reaches it
        return head_seq, head_hash

    def _header(self, first: int, last: int, previous: str) -> Statement:
        return keys.sign(
            {
                "type": "header",
                "format": FORMAT,
                "tenant": str(self.tenant_id),
                "exported_at": timestamp(timezone.now()),
                "since": self.since and timestamp(self.since),
                "until": self.until and timestamp(self.until),
                "first_seq": first,
                "last_seq": last,
                "previous_hash": previous,
                "successions": keys.successions(),
            }
        )
