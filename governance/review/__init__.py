"""Claims, decisions, provenance and incidents."""
