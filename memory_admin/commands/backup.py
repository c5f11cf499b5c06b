from pathlib import Path

import click

from memory_admin.startup import open_database


@click.command()
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def command(out: Path) -> None:
    """Write the database and its keys to one file. Safe while serving. Guard the file as you would the keys."""
    open_database()
    from governance.operations.backup import back_up

    click.echo(f"Wrote {back_up(out)} rows and the keys to {out}.")
