"""The one Celery task. It carries nothing: what is due is read from the database."""

import threading

from celery.worker import state

from governance.lifecycle import worker
from memory_admin.celery import app

# One thread is kept for sealing, erasure and the like, even if every other waits for a server that hangs.
_calling_out = threading.Semaphore(app.conf.worker_concurrency - 1)


@app.task(name="governance.work")
def work() -> None:
    # Celery waits for running tasks before it stops, and under a backlog this one would not end.
    while state.should_stop is None and worker.step(_calling_out):
        pass
