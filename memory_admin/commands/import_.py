import json
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from memory_admin.commandline import operator_of, tenant_option

if TYPE_CHECKING:
    from governance.models import Import

_PROGRESS_SECONDS = 3


@click.command()
@click.argument("source", metavar="FILE")
@tenant_option
@click.option("--scope", metavar="SCOPE", help="For records that name no owner.")
@click.option("--format", "format_name", metavar="NAME", help="Only if the format is not recognised.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and store nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(source: str, slug: str, scope: str | None, format_name: str | None, dry_run: bool, as_json: bool) -> None:
    """Import memories or conversations from a file, or from an oracle:// address.

    After an interruption, run it again: it goes on from where it stopped.
    """
    operator = operator_of(slug)
    from governance.inputs import parse
    from governance.transfer.feeds import label_of, open_feed
    from governance.transfer.importing import Options, import_now, report_of

    options = parse(Options, {"scope": scope, "format": format_name})
    with open_feed(source, options.format or "") as feed:
        row = import_now(operator, feed, options.scope, dry_run=dry_run, on_progress=_progress_printer())
    for notice in row.notices:
        click.echo(notice, err=True)
    if as_json:
        click.echo(json.dumps(report_of(row)))
    else:
        _print_report(row, label_of(row.format), dry_run)


def _progress_printer() -> Callable[["Import"], None]:
    last = time.monotonic()

    def show(row: "Import") -> None:
        nonlocal last
        if time.monotonic() - last >= _PROGRESS_SECONDS:
            last = time.monotonic()
            click.echo(f"{row.position:,} of {row.total:,} records", err=True)

    return show


def _print_report(row: "Import", label: str, dry_run: bool) -> None:
    facts = {
        "Format": label,
        "Read": f"{row.read:,}",
        "Messages": f"{row.messages:,}",
        "Stored": f"{row.stored:,}",
        "Duplicates": f"{row.duplicates:,}",
        "Held": f"{row.held:,}",
        "Skipped": f"{row.skipped_count:,}",
    }
    for name, value in facts.items():
        click.echo(f"{name + ':':<12}{value}")
    first_places = {skip["why"]: skip["where"] for skip in reversed(row.skipped)}
    for why, count in Counter(skip["why"] for skip in row.skipped).items():
        others = f" and {count - 1:,} more" if count > 1 else ""
        click.echo(f"  {first_places[why]}{others}: {why}")
    click.echo("This was a dry run. Nothing was stored." if dry_run else f"Import id:  {row.id}")
