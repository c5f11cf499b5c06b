"""Detectors and placeholders."""
