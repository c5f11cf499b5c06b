"""Settings, server entry, Celery app and command line."""
