"""Record, seal, verify and export events."""
