"""Playwright helpers."""
