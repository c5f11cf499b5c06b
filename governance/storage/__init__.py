"""Candidate search for each database: the only vendor SQL."""
