"""Consolidation, conflicts, expiry, profiles and re-embedding."""
