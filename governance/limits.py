"""Stated limits. Each can be changed with MEMORY_ADMIN_MAX_<NAME>."""

import os


def _limit(name: str, default: int) -> int:
    given = os.environ.get(f"MEMORY_ADMIN_MAX_{name}") or str(default)
    if not given.isdecimal() or not int(given):
        raise SystemExit(f"MEMORY_ADMIN_MAX_{name} must be a whole number above zero, such as {default}.")
    return int(given)


TEXT_CHARS = _limit("TEXT_CHARS", 32_000)
BODY_BYTES = _limit("BODY_BYTES", 20 * 1024 * 1024)
UPLOAD_BYTES = _limit("UPLOAD_BYTES", 1024**3)
BATCH = _limit("BATCH", 1_000)
METADATA_BYTES = _limit("METADATA_BYTES", 32 * 1024)
METADATA_DEPTH = _limit("METADATA_DEPTH", 16)
K = _limit("K", 200)
LIST_ITEMS = _limit("LIST_ITEMS", 100)  # tags, facts and links of a write; scopes of a recall
REASON_CHARS = _limit("REASON_CHARS", 2_000)
INDEX_BYTES = _limit("INDEX_BYTES", 512 * 1024**2)
NAME_CHARS = 200  # tied to column widths
PAGE = 200
