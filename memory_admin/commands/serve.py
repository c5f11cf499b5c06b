import click

from memory_admin.serving import address_options, serve
from memory_admin.startup import open_database


@click.command()
@address_options
def command(host: str, port: int) -> None:
    """Run the web server, the worker and the scheduler."""
    open_database()
    serve(host, port, offer_setup=True)
