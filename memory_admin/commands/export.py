import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from memory_admin.commandline import operator_of, tenant_option


@click.command()
@tenant_option
@click.option("--scope", metavar="SCOPE", help="Only this scope.")
@click.option("--episode", metavar="ID", help="Only this conversation or run, by the id that its writer gave it.")
@click.option("--out", required=True, metavar="FILE", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(slug: str, scope: str | None, episode: str | None, out: Path) -> None:
    """Export memories with their states, facts, links and provenance, as a file that `import` reads."""
    operator = operator_of(slug)
    from governance.inputs import parse
    from governance.transfer.exporting import Selection, start_export

    export = start_export(operator, parse(Selection, {"scope": scope, "episode": episode}))
    if str(out) == "-" or (out.exists() and not out.is_file()):
        with click.open_file(out, "wb") as stream:
            stream.writelines(export)
    else:
        _replace_when_whole(out.resolve(), export)


def _replace_when_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """A failure leaves an earlier export at this path as it was. The file is readable by its owner alone."""
    if not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist", param_hint="--out")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
