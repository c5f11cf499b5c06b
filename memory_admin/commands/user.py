import sys

import click

from memory_admin.commandline import operator_of, tenant_option


@click.group()
def command() -> None:
    """Manage the people who sign in."""


@command.command()
@click.argument("email")
@tenant_option
@click.option("--role", required=True, type=click.Choice(["reviewer", "admin", "auditor", "agent"]))
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input instead of asking.")
def create(email: str, slug: str, role: str, password_stdin: bool) -> None:
    """Add a person to a tenant. One who already has an account keeps their password."""
    operator = operator_of(slug)
    from governance.access.members import enrol

    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    click.echo(enrol(operator, email, password, role).user.email)
