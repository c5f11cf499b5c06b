"""Telling people and systems of new and overdue cases, by id alone."""
