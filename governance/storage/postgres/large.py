"""Large scopes are searched in this process, as on SQLite. In SQL their common words alone take a tenth of a second."""

import logging
import threading

from django.db import connection

from governance import limits
from governance.models import Scope
from governance.storage.embedded import EmbeddedStore

logger = logging.getLogger(__name__)

LEAST_MEMORIES = 5_000
_BYTES_OF_A_MEMORY = 1_000


class LargeScopes(EmbeddedStore):
    """No request waits for a load: until it is done, and for any scope that does not fit, the database searches."""

    def __init__(self) -> None:
        super().__init__()
        self.loading = threading.Lock()

    def holds(self, scope: Scope, model: str) -> bool:
        with self._lock:
            follower = self._followers.get((scope.id, model))
            if follower and follower.revision and follower.epoch < scope.epoch:  # it has erased rows
                self._size -= self._followers.pop((scope.id, model)).size
                return False
        return bool(follower and follower.revision)

    def consider(self, scope: Scope, model: str, memories: int) -> None:
        fits = self._size + memories * _BYTES_OF_A_MEMORY <= limits.INDEX_BYTES
        if memories >= LEAST_MEMORIES and fits and self.loading.acquire(blocking=False):
            threading.Thread(target=self._load, args=(scope, model), daemon=True).start()

    def _load(self, scope: Scope, model: str) -> None:
        try:
            with self._current(scope, model):
                pass
        except Exception:
            logger.exception("A large scope could not be loaded. The database goes on searching it.")
        finally:
            self.loading.release()
            connection.close()
