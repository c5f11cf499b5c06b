import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from memory_admin.home import home
from memory_admin.startup import open_database


@click.command()
@click.option("--to", "url", required=True, metavar="URL", help="An empty database: postgres://… or oracle://…")
def command(url: str) -> None:
    """Copy everything to a database server, keeping ids and the audit chain. Stop serving first."""
    open_database()
    from governance.models import AuditEvent
    from governance.operations.backup import back_up

    with tempfile.TemporaryDirectory(dir=home()) as scratch:
        backup = Path(scratch, "backup.zip")
        others = AuditEvent.objects.exclude(action="installation.backed_up")
        before = others.count()
        back_up(backup)
        # Django cannot change its database once it has started.
        restoring = [sys.executable, "-P", "-m", "memory_admin", "restore", str(backup)]
        if status := subprocess.run(restoring, env=os.environ | {"DATABASE_URL": url}, check=False).returncode:
            raise SystemExit(status)
    if others.count() != before:
        raise click.ClickException(
            "The old database was in use meanwhile. Stop serving, empty the new one, and repeat."
        )
    click.echo("Now set DATABASE_URL and start again. Delete the old database: erasures will no longer reach it.")
