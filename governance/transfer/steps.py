"""An import advances in steps. Each is prepared outside a transaction, since models run then, and saved inside one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import IntegrityError
from django.db.transaction import atomic, set_rollback
from django.utils import timezone

from governance.access.principals import Principal
from governance.access.redacting import redact
from governance.errors import Conflict
from governance.files.values import tidy
from governance.formation.drafts import Draft
from governance.formation.saving import Saved, save
from governance.models import HELD, Import, ImportState, Status
from governance.transfer import sampling

Commit = Callable[[], None]

SKIPS_LISTED = 1_000
NOTICES_LISTED = 50
RESUMABLE = (ImportState.RUNNING, ImportState.FAILED)
_COUNTS = ("read", "stored", "duplicates", "held", "messages", "skipped_count")


@dataclass
class Run:
    """An import under way. Steps add to the counts of `row`, which is saved with each of them."""

    principal: Principal
    row: Import
    rehearsed: set[str] | None = None  # In a dry run, what earlier steps would have stored.

    @property
    def is_dry(self) -> bool:
        return self.rehearsed is not None

    @contextmanager
    def transaction(self, advancing: int = 0) -> Iterator[None]:
        """Saves the counts, and the place reached, together with what the block stores."""
        row = self.row
        ours = Import.objects.filter(id=row.id, state__in=RESUMABLE, position=row.position)
        listed = len(row.skipped) + len(row.notices)
        try:
            with atomic():
                if not ours.update(state=ImportState.RUNNING, error="") and not self.is_dry:
                    raise Conflict("The import was cancelled, or another process has taken it over.")
                yield
                changed = _COUNTS if len(row.skipped) + len(row.notices) == listed else (*_COUNTS, "skipped", "notices")
                fields = {name: getattr(row, name) for name in changed}
                ours.update(**fields, position=row.position + advancing, updated_at=timezone.now())
                if self.is_dry:
                    set_rollback(True)
        except IntegrityError:
            raise Conflict("Another import is storing the same records. Resume this one when that has ended.") from None
        row.position += advancing

    def skip(self, where: str, why: str) -> None:
        self.row.skipped_count += 1
        if len(self.row.skipped) < SKIPS_LISTED:
            self.row.skipped.append({"where": self._safe(where), "why": self._safe(why)})

    def notice(self, text: str) -> None:
        if len(self.row.notices) < NOTICES_LISTED and self._safe(text) not in self.row.notices:
            self.row.notices.append(self._safe(text))

    def _safe(self, text: str) -> str:
        """Places and reasons can hold the names of files, sheets and columns."""
        return redact(self.principal.tenant, tidy(text))

    def save(self, drafts: Sequence[Draft]) -> list[Saved]:
        if not drafts:
            return []
        for draft in drafts:
            draft.batch = self.row.id
            draft.opens_case = draft.memory.status != Status.PENDING
        results = save(self.principal, drafts)
        pending = [each.draft for each in results if each.created and each.memory.status == Status.PENDING]
        sampling.gather(self.principal, self.row.id, pending)
        for each in results:
            self._count(each)
        return results

    def _count(self, saved: Saved) -> None:
        is_new = saved.created
        if self.rehearsed is not None:
            is_new &= saved.memory.identity not in self.rehearsed
            self.rehearsed.add(saved.memory.identity)
        if not is_new:
            self.row.duplicates += 1
        elif saved.memory.status in HELD:
            self.row.held += 1
        else:
            self.row.stored += 1
