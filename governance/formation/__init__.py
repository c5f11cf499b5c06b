"""The one way in: redact, enrich, screen, extract and write."""
