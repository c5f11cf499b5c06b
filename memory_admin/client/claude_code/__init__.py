"""The Claude Code hook. It runs before every prompt, so it imports little, keeps to a deadline and never fails."""

from memory_admin.client.claude_code.hook import run

__all__ = ["run"]
