"""Telling people and systems of new and overdue cases and of drift, by ids and counts alone."""
