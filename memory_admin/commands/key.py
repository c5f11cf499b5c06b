from typing import Any

import click

from memory_admin.commandline import operator_of, tenant_option


@click.group()
def command() -> None:
    """Manage API keys."""


@command.command()
@tenant_option
@click.option("--role", required=True, type=click.Choice(["agent", "reviewer", "admin", "auditor"]))
@click.option("--read", multiple=True, metavar="PATTERN", help="A scope, KIND:* or *. May be repeated.")
@click.option("--write", multiple=True, metavar="PATTERN", help="The same, for writing.")
@click.option("--name", help="Shown in the console.")
@click.option("--max-source", default="user", metavar="SOURCE", help="The most trusted source that it may claim.")
def create(slug: str, **options: Any) -> None:
    """Make a key and print its secret, which is shown only now."""
    operator = operator_of(slug)
    from governance.access.keys import NewKey, create_key
    from governance.inputs import parse

    _, secret = create_key(operator, parse(NewKey, options))
    click.echo(secret)
