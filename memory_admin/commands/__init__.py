"""Subcommands. Each module here has a `command`, and is imported only when it is asked for."""
