import click

from memory_admin.serving import address_options, run_web


@click.command()
@address_options
@click.option("--processes", default=1, show_default=True, help="More than one needs DATABASE_URL and REDIS_URL.")
def command(host: str, port: int, processes: int) -> None:
    """Run the web server alone."""
    run_web(host, port, processes)
