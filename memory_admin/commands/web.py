import click

from memory_admin.serving import address_options, run_web


@click.command()
@address_options
@click.option("--processes", default=1, show_default=True, type=click.IntRange(1), help="Several need REDIS_URL.")
def command(host: str, port: int, processes: int) -> None:
    """Run the web server alone."""
    run_web(host, port, processes)
