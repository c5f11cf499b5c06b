import click

from memory_admin.serving import run_worker


@click.command()
@click.option("--threads", default=4, show_default=True, type=click.IntRange(2), help="How many jobs run at once.")
def command(threads: int) -> None:
    """Run a Celery worker alone."""
    run_worker(threads)
