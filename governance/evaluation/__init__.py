"""Feedback, fixtures and drift."""
