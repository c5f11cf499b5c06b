import click

from memory_admin.startup import configure


@click.command()
@click.option("--only", multiple=True, metavar="CHECK", help="Run just this check, such as worker.")
def command(only: tuple[str, ...]) -> None:
    """Check the database, broker, models and keys, and say how to fix each. Fetches models that are missing."""
    configure()
    from governance.operations import checks

    if unknown := set(only) - set(checks.ALL):
        raise click.UsageError(f"There is no check {unknown.pop()}. Choose from: {', '.join(checks.ALL)}.")
    results = checks.run({name: checks.ALL[name] for name in only} or checks.ALL)
    for name, (passed, detail) in results.items():
        click.echo(f"{'ok' if passed else 'FAIL':<5}{name:<12}{detail}")
    if failed := [name for name, (passed, _) in results.items() if not passed]:
        raise click.ClickException(f"These need attention: {', '.join(failed)}.")
