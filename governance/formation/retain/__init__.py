"""Retaining a conversation: it is stored redacted at once, and memories are extracted from it in the worker."""

from governance.formation.retain.accepting import retain
from governance.formation.retain.inputs import MessageInput, RetainRequest

__all__ = ["MessageInput", "RetainRequest", "retain"]
