from pathlib import Path

import click

from memory_admin.startup import configure


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Load a backup into a new data folder, or an empty database of any kind."""
    configure()
    from governance.operations import checks
    from governance.operations.restore import restore

    checks.database()
    click.echo(f"Restored {restore(file)} rows.")
