"""Mem0's platform API, so that its client works with only the host and key changed."""
