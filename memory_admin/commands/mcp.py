import click


@click.command()
def command() -> None:
    """Serve MCP over stdio, for the server at MEMORY_ADMIN_URL with the key in MEMORY_ADMIN_KEY."""
    from memory_admin.client.mcp import run_stdio

    run_stdio()
