"""The memory-admin command."""

import sys


def main() -> None:
    if sys.argv[1:3] == ["hook", "claude-code"]:
        # The hook runs before every prompt, so it skips even the argument parser's imports.
        from memory_admin.client.claude_code import run

        run(sys.argv[3:])
    else:
        from memory_admin.commandline import run_command

        run_command()
