"""Branches, fusion and the context card."""
