import click

from memory_admin.serving import run_scheduler


@click.command()
def command() -> None:
    """Run the scheduler alone. It wakes the workers every second."""
    run_scheduler()
