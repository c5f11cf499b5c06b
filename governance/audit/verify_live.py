"""Verifying the chain in the database."""

from collections.abc import Callable, Iterable
from uuid import UUID

from governance.audit import chain, keys
from governance.audit.checker import ChainChecker, Tampered, Verified
from governance.audit.seal import head, seal
from governance.audit.signatures import GENESIS, Statement

PROGRESS_STEP = 20_000

Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


def signed_head(tenant_id: UUID) -> tuple[int, str]:
    """Seal, and return where the chain should end."""
    seal(tenant_id)
    highest = chain.sealed(tenant_id).values_list("seq", flat=True).last() or 0
    checkpoint = head(tenant_id)  # read second, so that a sealer at work cannot put events ahead of it
    seq, digest = (checkpoint["seq"], checkpoint["hash"]) if checkpoint else (0, GENESIS)
    if highest > seq:
        raise Tampered(f"Event {seq + 1} and those after it are not covered by any signature.")
    return seq, digest


def verify_tenant(tenant_id: UUID, kept: Iterable[Statement] = (), progress: Progress = no_progress) -> Verified:
    last, digest = signed_head(tenant_id)
    if chain.sealed(tenant_id).filter(seq=0).exists():
        raise Tampered("Event 0 was added: the chain starts at 1.")
    checker = ChainChecker(str(tenant_id), keys.keyring(), kept=kept)
    for line in chain.lines(tenant_id, 1, last):
        checker.take(line)
        if checker.seq % PROGRESS_STEP == 0:
            progress(checker.seq, last)
    return checker.reach(last, digest)
