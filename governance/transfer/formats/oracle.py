"""The tables of Oracle's Agent Memory SDK, read with plain SELECTs over any DB-API connection."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import groupby
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from governance.errors import Invalid, Unavailable
from governance.files.json_items import Item
from governance.files.values import parse_json, parse_time
from governance.transfer.formats.records import Record, Skip, convert, memory, message, owner_scope, present, transcript

SCHEME = "oracle://"
BAD_ADDRESS = "Write the source as oracle://USER:PASSWORD@HOST:PORT/SERVICE, with the password percent-encoded."
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_$#]{0,127}")
ZONED_COLUMNS = ("created_at", "expires_at")
COMMON_COLUMNS = ("thread_id", "user_id", "agent_id", "space_id", "timestamp", "metadata", "status", *ZONED_COLUMNS)
# For each table, the columns to read if this version of the SDK has them, and those to sort by.
TABLES = {
    "MEMORY": (("record_id", "memory_type", "content"), ("order_seq", "record_id")),
    "ACTOR_PROFILE": (("actor_id", "actor_type", "information"), ("order_seq", "actor_id")),
    "THREAD_SUMMARY": (("record_id", "content"), ("record_id",)),
    "DOCUMENT": (("record_id", "description"), ("order_seq", "record_id")),
    "MESSAGE": (("record_id", "message_role", "content"), ("thread_id", "order_seq", "record_id")),
}
SDK_METADATA_KEY = "$agent_memory"


class Store:
    """One memory store: the tables of a schema whose names share a prefix."""

    def __init__(self, connection: Any, schema: str, store_id: str = "") -> None:
        if not all(IDENTIFIER.fullmatch(name) for name in (schema, store_id or schema)):
            raise Invalid("The schema and the store must be plain Oracle names: a letter, then letters, digits or _.")
        self.connection = connection
        self.schema = schema.upper()
        self.prefix = f"{store_id.upper()}_" if store_id else ""

    def read(self) -> Iterator[Record]:
        if not self._columns("MEMORY"):
            raise Invalid(f"No table {self.schema}.{self.prefix}MEMORY is visible. Check ?schema= and ?store=.")
        yield from convert(self._rows("MEMORY"), _memory)
        yield from convert(self._rows("ACTOR_PROFILE"), _profile)
        yield from convert(self._rows("THREAD_SUMMARY"), _summary)
        yield from convert(self._rows("DOCUMENT"), _document)
        for (thread, scope), items in groupby(self._rows("MESSAGE"), key=_thread_and_scope):
            yield from _thread(thread, scope, items)

    def _columns(self, table: str) -> set[str]:
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(
                "SELECT column_name FROM all_tab_columns WHERE owner = :owner_name AND table_name = :table_name",
                {"owner_name": self.schema, "table_name": self.prefix + table},
            )
            return {name.lower() for (name,) in cursor}

    def _rows(self, table: str) -> Iterator[Item]:
        if not (existing := self._columns(table)):
            return
        wanted, order = TABLES[table]
        names = [name for name in (*wanted, *COMMON_COLUMNS) if name in existing]
        # The driver drops a time's offset, so the server converts it.
        selected = [f"SYS_EXTRACT_UTC({name})" if name in ZONED_COLUMNS else f'"{name.upper()}"' for name in names]
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(
                f'SELECT {", ".join(selected)} FROM "{self.schema}"."{self.prefix}{table}" '
                f"ORDER BY {', '.join(name for name in order if name in existing)}"
            )
            for number, cells in enumerate(cursor, 1):
                contents = [cell.read() if hasattr(cell, "read") else cell for cell in cells]
                yield Item(f"{table} row {number}", dict(zip(names, contents, strict=True)))


@contextmanager
def open_store(url: str) -> Iterator[Store]:
    """From oracle://USER:PASSWORD@HOST:PORT/SERVICE, with an optional ?store= and ?schema=."""
    try:
        import oracledb
    except ImportError:
        raise Unavailable("Reading from Oracle needs its driver: pip install 'memory-admin[oracle]'.") from None
    try:
        address = urlsplit(url)
    except ValueError:
        raise Invalid(BAD_ADDRESS) from None
    if not (address.username and address.hostname and address.path.strip("/")):
        raise Invalid(BAD_ADDRESS)
    user = unquote(address.username)
    options = {name: given[-1] for name, given in parse_qs(address.query).items()}
    dsn = address.netloc.rpartition("@")[2] + address.path
    try:
        with closing(oracledb.connect(user=user, password=unquote(address.password or ""), dsn=dsn)) as connection:
            yield Store(connection, options.get("schema", user), options.get("store", ""))
    except oracledb.Error as error:
        raise Unavailable(f"Oracle answered: {str(error).splitlines()[0]}") from None


def _check_live(row: dict[str, Any]) -> None:
    if (row.get("status") or "valid").lower() != "valid":
        raise Invalid("The row is marked invalid.")
    expires_at = parse_time(row.get("expires_at"), "expires_at")
    if expires_at and expires_at <= datetime.now(UTC):
        raise Invalid("The row has expired.")


def _scope(row: dict[str, Any]) -> str | None:
    return owner_scope(user=row.get("user_id"), agent=row.get("agent_id"))


def _time(row: dict[str, Any]) -> datetime | None:
    try:
        return parse_time(row.get("timestamp") or row.get("created_at"), "timestamp")
    except Invalid:  # The column is free text.
        return parse_time(row.get("created_at"), "created_at")


def _stored(item: Item, text: Any, **fields: Any) -> list[Record]:
    row = item.value
    _check_live(row)
    metadata = dict(parse_json(row.get("metadata"), "metadata") or {})
    metadata.pop(SDK_METADATA_KEY, None)
    common = {
        "scope": _scope(row),
        "episode": row.get("thread_id"),
        "metadata": metadata | present({name: row.get(name) for name in ("agent_id", "space_id")}),
        "observed_at": _time(row),
        "valid_to": parse_time(row.get("expires_at"), "expires_at"),
    }
    return [memory(item.where, text, **common | fields)]


def _memory(item: Item) -> list[Record]:
    kind = item.value.get("memory_type")
    memory_type = "procedural" if kind == "guideline" else "semantic"
    return _stored(item, item.value["content"], type=memory_type, tags=kind and [kind])


def _profile(item: Item) -> list[Record]:
    row = item.value
    return _stored(item, row["information"], scope=f"{row['actor_type'].lower()}:{row['actor_id']}", tags=["profile"])


def _summary(item: Item) -> list[Record]:
    return _stored(item, parse_json(item.value["content"], "content")["text"], type="episodic", tags=["summary"])


def _document(item: Item) -> list[Record]:
    return _stored(item, item.value["description"], source="document")


def _thread_and_scope(item: Item) -> tuple[str, str | None]:
    return item.value.get("thread_id") or "", _scope(item.value)


def _thread(thread: str, scope: str | None, items: Iterator[Item]) -> Iterator[Record]:
    messages = []
    where = ""
    for item in items:
        try:
            _check_live(item.value)
        except Invalid as error:
            yield Skip(item.where, str(error))
            continue
        where = where or f"thread from {item.where}"
        messages.append(message(item.value["message_role"], _parts(item.value["content"]), _time(item.value)))
    if messages:
        yield from transcript(where, thread, messages, scope)


def _parts(content: Any) -> Any:
    """Newer versions store a JSON array of parts, and older ones the text itself."""
    if isinstance(content, str) and re.match(r'\[\s*\{\s*"(type|text)"', content):
        try:
            return parse_json(content, "content")
        except Invalid:
            return content
    return content
