import sys

import click

from memory_admin.commandline import operator_of, tenant_option
from memory_admin.startup import open_database

_password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input instead of asking."
)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@click.group()
def command() -> None:
    """Manage the people who sign in."""


@command.command()
@click.argument("email")
@tenant_option
@click.option("--role", required=True, type=click.Choice(["reviewer", "admin", "auditor", "agent"]))
@_password_option
def create(email: str, slug: str, role: str, password_stdin: bool) -> None:
    """Add a person to a tenant. One who already has an account keeps their password."""
    operator = operator_of(slug)
    from governance.access.members import enrol

    click.echo(enrol(operator, email, _password(password_stdin), role).user.email)


@command.command()
@click.argument("email")
@_password_option
def reset(email: str, password_stdin: bool) -> None:
    """Set a new password, and remove the second factor and any link to single sign-on."""
    open_database()
    from governance.access.accounts import account_named, reset_account

    user = account_named(email)
    reset_account(user, _password(password_stdin))
    click.echo(user.email)


@command.command()
@click.argument("email")
@_password_option
@click.option("--revoke", is_flag=True, help="Stop them being one.")
def operator(email: str, password_stdin: bool, revoke: bool) -> None:
    """Let a person manage tenants. One who already has an account keeps their password."""
    open_database()
    from governance.access.accounts import account_named, vouched_account
    from governance.access.operators import set_operator

    user = account_named(email) if revoke else vouched_account(email, _password(password_stdin))
    set_operator(user, not revoke)
    click.echo(user.email)
