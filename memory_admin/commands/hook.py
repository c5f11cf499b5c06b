import click


@click.group()
def command() -> None:
    """Answer a coding agent's hooks."""


@command.command("claude-code")
def claude_code() -> None:
    """Read a Claude Code hook's JSON on standard input."""
    # Listed for --help. `cli.main` runs the hook before click is imported.
