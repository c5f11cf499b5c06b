"""Logs go to standard error."""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Refusals are answers, and their paths may hold a caller's identifiers.
    "loggers": {"django.request": {"level": "ERROR"}},
}
