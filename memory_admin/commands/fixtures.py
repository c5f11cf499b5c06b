from pathlib import Path

import click

from memory_admin.commandline import operator_of, tenant_option


@click.group()
def command() -> None:
    """Check that recall still gives the answers that a tenant expects."""


@command.command()
@tenant_option
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def add(slug: str, path: Path) -> None:
    """Add the fixtures in a CSV, Excel, JSON or JSON Lines file. Those already there are left alone."""
    operator = operator_of(slug)
    from governance.evaluation.uploads import describe_upload, upload_fixtures
    from governance.files.source import SourceFile

    with path.open("rb") as stream:
        click.echo(describe_upload(upload_fixtures(operator, SourceFile(path.name, stream), run=False)))


@command.command()
@tenant_option
@click.option("--strict", is_flag=True, help="Fail on outdated fixtures too.")
def run(slug: str, strict: bool) -> int:
    """Run the fixtures. Exits with 1 if any fails, or if none could be checked."""
    operator = operator_of(slug)
    from governance.evaluation.runs import run_report, start_run
    from governance.lifecycle.worker import finish

    job = finish(start_run(operator))
    if job.error:
        raise click.ClickException(job.error)
    report = run_report(operator, job.id)
    for problem in report["problems"]:
        click.echo(f"{problem['outcome'].upper()} {problem['fixture_id']} {problem['query']!r}")
        click.echo(f"  {' '.join(problem['causes'])}")
    click.echo("{passed} passed, {failed} failed, {outdated} outdated".format_map(report))
    if not report["passed"] and not report["failed"]:
        raise click.ClickException("Nothing was checked. Add fixtures with: memory-admin fixtures add")
    return int(bool(report["failed"] or (strict and report["outdated"])))
