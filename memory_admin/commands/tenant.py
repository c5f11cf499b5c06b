import click

from memory_admin.startup import open_database


@click.group()
def command() -> None:
    """Manage tenants."""


@command.command()
@click.argument("slug")
@click.option("--name", default="", help="Shown in the console. By default, the slug.")
def create(slug: str, name: str) -> None:
    """Make a tenant."""
    open_database()
    from governance.access.tenants import create_tenant

    click.echo(create_tenant(slug, name).slug)
