"""Log lines that carry a request id, and never memory text."""

import errno
import logging
import traceback
from datetime import UTC, datetime

import orjson

from governance.audit.requests import request_id

# These loggers quote a request's path, which may name a person, or an exception's message.
_PLAIN = {"django.request": "The request failed", "celery.app.trace": "The worker could not reach its jobs"}


def error_code(error: BaseException) -> str | None:
    """What the database or the system called it, such as SQLITE_FULL, 53100 or ENOSPC."""
    cause = error.__cause__ or error
    system = errno.errorcode.get(cause.errno or 0) if isinstance(cause, OSError) else None
    return getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or system


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _PLAIN.get(record.name) or record.getMessage(),
            "request_id": request_id.get() or None,
        } | getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote the text that was being handled; where it happened cannot.
            line["error"], line["code"] = type(error).__qualname__, error_code(error)
            frames = traceback.extract_tb(error.__traceback__)
            line["where"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return orjson.dumps(line, default=str, option=orjson.OPT_UTC_Z).decode()
