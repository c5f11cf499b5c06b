import click

from memory_admin.serving import address_options, check_port, serve
from memory_admin.startup import open_database


@click.command()
@address_options
def command(host: str, port: int) -> None:
    """Add sample data, then serve."""
    check_port(host, port)
    open_database()
    from governance.demo.story import load_demo

    click.echo("Preparing the sample data. The first start also downloads the local models.", err=True)
    access = load_demo()
    for role, email in access.emails.items():
        click.echo(f"{role.capitalize() + ':':<11}{email}")
    click.echo(f"Password:  {access.password}\nAgent key: {access.agent_key}")
    click.echo("Sign in as the admin to see every page, then choose “Start reviewing”.", err=True)
    serve(host, port)
