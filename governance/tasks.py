"""The one Celery task. It carries nothing: what is due is read from the database."""

from celery import shared_task

from governance.lifecycle import worker


@shared_task(name="governance.work")
def work() -> None:
    worker.work()
