"""Checking a run of events and checkpoints, whether from the database or from a file."""

from collections.abc import Iterable
from dataclasses import dataclass

from governance.audit.signatures import GENESIS, Keyring, Statement, chain_hash
from governance.errors import Conflict

RESTORED = "installation.restored"


class Tampered(Conflict):
    """Its message names the first bad event."""


@dataclass(frozen=True)
class Verified:
    first: int
    last: int
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        count = self.last - self.first + 1
        summary = f"OK: {count} events verified (seq {self.first} to {self.last})." if count else "OK: no events."
        return " ".join([summary, *self.notes])


class ChainChecker:
    """`kept` are checkpoints held elsewhere, which the run must agree with and reach."""

    def __init__(
        self, tenant: str, keyring: Keyring, first: int = 1, previous: str = GENESIS, kept: Iterable[Statement] = ()
    ) -> None:
        self.tenant, self.keyring, self.first = tenant, keyring, first
        self.seq, self.hash = first - 1, previous
        self._signed_through = self.seq
        self._kept = list(kept)
        self._contradicted: list[int] = []
        self._notes: list[str] = []
        for checkpoint in self._kept:
            if not self._is_ours(checkpoint):
                raise Tampered("The kept checkpoint was not signed for this tenant by this installation's key.")
            if checkpoint["seq"] < self.seq:
                raise Tampered(
                    f"The kept checkpoint is for event {checkpoint['seq']}, before the first here ({first}). "
                    "Verify an export that goes back to it."
                )
        self._compare_with_kept()

    def take(self, line: Statement) -> None:
        if line.get("type") == "checkpoint":
            self._checkpoint(line)
            return
        expected = self.seq + 1
        if line.get("seq") != expected:
            raise Tampered(f"Event {expected} is missing or out of order: event {line.get('seq')} is in its place.")
        digest = chain_hash(self.hash, line)
        if digest != line.get("hash"):
            raise Tampered(f"Event {expected} was altered: it does not match its hash.")
        self.seq, self.hash = expected, digest
        if line.get("action") == RESTORED:
            self._notes.append(f"Event {self.seq} records a restore, which dropped all that came after its backup.")
        self._compare_with_kept()

    def reach(self, seq: int, digest: str) -> Verified:
        """The run must end at this signed head."""
        # A restore explains such a fault, but cannot excuse it: whoever has the signing key could claim one.
        restores = "".join(f" {note}" for note in self._notes)
        if self._contradicted:
            seq = self._contradicted[0]
            raise Tampered(f"Event {seq} or one before it differs from the kept checkpoint.{restores}")
        furthest = max([seq, *(each["seq"] for each in self._kept)])
        if self.seq < furthest:
            cut = f"Event {self.seq + 1} is missing: the chain is cut off, and should reach {furthest}."
            raise Tampered(cut + restores)
        if self.seq > seq:
            raise Tampered(f"Event {seq + 1} was added after the last signature.")
        self._agree(digest)
        return Verified(self.first, self.seq, tuple(self._notes))

    def _is_ours(self, checkpoint: Statement) -> bool:
        signed = self.keyring.has_signed(checkpoint, retired_too=True)
        return signed and (checkpoint.get("type"), checkpoint.get("tenant")) == ("checkpoint", self.tenant)

    def _checkpoint(self, checkpoint: Statement) -> None:
        if not self._is_ours(checkpoint):
            raise Tampered(f"The checkpoint after event {self.seq} has a bad signature.")
        if checkpoint["seq"] != self.seq:
            raise Tampered(f"Event {min(self.seq, checkpoint['seq']) + 1} is missing or out of order.")
        self._agree(checkpoint["hash"])

    def _compare_with_kept(self) -> None:
        # Judged at the end, so that a fault that can be placed more exactly is the one named.
        if any(each["seq"] == self.seq and each["hash"] != self.hash for each in self._kept):
            self._contradicted.append(self.seq)

    def _agree(self, digest: str) -> None:
        if digest != self.hash:
            suspect = min(self._signed_through + 1, self.seq)
            raise Tampered(f"Event {suspect} or one up to {self.seq} was rewritten: they differ from what was signed.")
        self._signed_through = self.seq
