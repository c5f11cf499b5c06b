from pathlib import Path

import click

from memory_admin.startup import open_database


@click.group()
def command() -> None:
    """Optional additions to an Oracle database."""


@command.command("index")
@click.argument("kind", type=click.Choice(["hnsw", "ivf"]))
def index(kind: str) -> None:
    """Build or replace the vector index, which speeds up scopes of over 20,000 memories."""
    _open_oracle()
    from governance.storage.oracle.extras import build_vector_index

    build_vector_index(kind)
    click.echo(f"Built the {kind.upper()} index.")


@command.command("load-model")
@click.argument("name")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def load(name: str, file: Path) -> None:
    """Load an ONNX embedding model, with its tokenizer, into the database."""
    _open_oracle()
    from governance.storage.oracle.extras import load_model

    click.echo(f"Loaded. A tenant can now choose the embedding model {load_model(name, file.read_bytes())}.")


def _open_oracle() -> None:
    open_database()
    from django.db import connection

    if connection.vendor != "oracle":
        raise click.ClickException("DATABASE_URL does not name an Oracle database.")
