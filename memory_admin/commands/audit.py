from pathlib import Path
from typing import Any

import click

from memory_admin.commandline import operator_of, tenant_option
from memory_admin.startup import open_database

_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def command() -> None:
    """Export and verify the audit log."""


@command.command()
@tenant_option
@click.option("--format", type=click.Choice(["jsonl", "csv", "ocsf", "pack"]), default="jsonl", show_default=True)
@click.option("--since", metavar="TIME", help="ISO 8601, in UTC unless it says otherwise.")
@click.option("--until", metavar="TIME", help="Events before this; a date means its start.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export(slug: str, out: Path, **options: Any) -> None:
    """Seal the chain and write it out. A pack adds policy history, access lists, holds and receipts."""
    operator = operator_of(slug)
    from governance.compliance.exports import ExportRequest, export_to
    from governance.inputs import parse

    done = export_to(operator, parse(ExportRequest, options), out)
    if done.problem:
        raise click.ClickException(f"{out} was written, but the chain is broken. {done.problem}")
    click.echo(f"Wrote {done.count} events to {out}.")


@command.command("public-key")
def public_key() -> None:
    """Print the key that verifies exports, as PEM."""
    open_database()
    from governance.audit.keys import public_key_pem

    click.echo(public_key_pem(), nl=False)


@command.command()
@tenant_option
def checkpoint(slug: str) -> None:
    """Print the signed head of the chain, to keep and verify against later."""
    operator = operator_of(slug)
    from governance.audit.signatures import canonical
    from governance.compliance.chain import latest_checkpoint

    click.echo(canonical(latest_checkpoint(operator)))


@command.command("rotate-key")
def rotate_key() -> None:
    """Sign with a new key from now on. The old public key still verifies new exports."""
    open_database()
    from governance.compliance.chain import rotate_signing_key

    click.echo(rotate_signing_key())


@command.command()
@click.argument("file", required=False, type=_EXISTING)
@click.option("--public-key", "pem", type=_EXISTING, help="Needed with FILE.")
@click.option("--tenant", "slug", metavar="SLUG", help="Verify the live chain instead of a file.")
@click.option(
    "--checkpoint", "checkpoints", type=_EXISTING, multiple=True, help="One kept earlier, or an older export."
)
def verify(file: Path | None, pem: Path | None, slug: str | None, checkpoints: tuple[Path, ...]) -> None:
    """Verify a jsonl export or evidence pack, or the live chain. Names the first bad event."""
    from governance.audit.signatures import from_pem
    from governance.audit.verify_file import read_checkpoint, verify_file

    kept = [read_checkpoint(path) for path in checkpoints]
    if file and pem and not slug:
        click.echo(verify_file(file, from_pem(pem.read_bytes()), kept))
    elif slug and not file and not pem:
        operator = operator_of(slug)
        from governance.audit.verify_live import verify_tenant

        click.echo(verify_tenant(operator.tenant_id, kept))
    else:
        raise click.UsageError("Give either FILE with --public-key, or --tenant.")


@command.command("verify-receipt")
@click.argument("file", type=_EXISTING)
@click.option("--public-key", "pem", type=_EXISTING, required=True)
def verify_erasure_receipt(file: Path, pem: Path) -> None:
    """Verify the signed receipt of an erasure."""
    from governance.audit.signatures import from_pem
    from governance.audit.verify_file import verify_receipt

    click.echo(verify_receipt(file, from_pem(pem.read_bytes())))
