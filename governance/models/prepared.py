"""ORM statements compiled once.

Building and compiling a queryset costs ten times as much as running it. The few statements on the write and
recall paths therefore keep their SQL, which the ORM still generates for whichever database is in use.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable

P = ParamSpec("P")
T = TypeVar("T")

_LIST_SIZES = (1, 4, 16, 64, 256)


class _Place(int):
    """A parameter that is still to be filled in: the index of its value."""


class _Slot(models.Expression):
    """Stands for an argument, or the items of a list, while the statement is compiled."""

    def __init__(self, start: int, count: int = 1) -> None:
        super().__init__(output_field=models.Field())
        self.places = [_Place(index) for index in range(start, start + count)]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return f"({', '.join(['%s'] * len(self.places))})", self.places


class _Loader:
    """Makes a model's instance from its columns of a row, as unpickling would: `__init__` is ten times slower."""

    def __init__(self, info: dict[str, Any], columns: list[Any]) -> None:
        self.model, self.places = info["model"], info["select_fields"]
        self.names = [columns[at].target.attname for at in self.places]
        self.related = {each["field"].name: _Loader(each, columns) for each in info.get("related_klass_infos", ())}

    def load(self, row: list[Any]) -> Any:
        if row[self.places[0]] is None:
            return None
        instance = self.model.__new__(self.model)
        instance.__dict__.update(zip(self.names, row[self.places[0] :], strict=False))
        state = instance._state = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        state.fields_cache = {name: loader.load(row) for name, loader in self.related.items()}
        return instance


class _Select:
    def __init__(self, queryset: Any) -> None:
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.params = compiler.as_sql()
        columns = [each[0] for each in compiler.select]
        self.converters = [
            (position, convert, column)
            for position, (functions, column) in compiler.get_converters(columns).items()
            for convert in functions
        ]
        self.loader = _Loader(compiler.klass_info, columns) if queryset._iterable_class is ModelIterable else None

    def run(self, values: list[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        params = [_adapt(values[each], connection) if type(each) is _Place else each for each in self.params]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, params)
            rows = [list(row) for row in cursor.fetchall()]
        for position, convert, column in self.converters if rows else ():
            for row in rows:
                row[position] = convert(row[position], column, connection)
        return [self.loader.load(row) for row in rows] if self.loader else rows


def _adapt(value: Any, connection: Any) -> Any:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value


def prepared(build: Callable[P, "models.QuerySet[Any, T]"]) -> Callable[P, list[T]]:
    """Turn a function that returns a queryset into one that returns its rows.

    Arguments are positional, and may only be used as the values of filters. At most one is a list, for `__in`;
    a long one is sent in chunks, so any ordering holds only within a chunk. `values_list` rows are lists.
    """

    @cache
    def compiled(vendor: str, count: int, list_at: int | None, size: int) -> _Select:
        slots: list[Any] = [_Slot(index) for index in range(count)]
        if list_at is not None:
            slots[list_at] = _Slot(count, size)
        return _Select(build(*slots))  # type: ignore[call-arg]

    @wraps(build)
    def run(*arguments: Any) -> list[T]:
        vendor = connections[DEFAULT_DB_ALIAS].vendor
        list_at = next((at for at, each in enumerate(arguments) if isinstance(each, list)), None)
        if list_at is None:
            return compiled(vendor, len(arguments), None, 0).run(list(arguments))
        rows: list[T] = []
        for start in range(0, len(arguments[list_at]), _LIST_SIZES[-1]):
            chunk = arguments[list_at][start : start + _LIST_SIZES[-1]]
            size = next(each for each in _LIST_SIZES if each >= len(chunk))
            padding = [None] * (size - len(chunk))
            rows += compiled(vendor, len(arguments), list_at, size).run([*arguments, *chunk, *padding])
        return rows

    return run  # type: ignore[return-value]


@cache
def _insert_statement(vendor: str, model: type[models.Model]) -> tuple[str, list[Any]]:
    quote = connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = list(model._meta.concrete_fields)
    columns = ", ".join(quote(str(field.column)) for field in fields)
    return f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})", fields


def insert(rows: Iterable[models.Model]) -> None:
    """Insert new rows of any models, each model's in one call, in the order of first appearance."""
    connection = connections[DEFAULT_DB_ALIAS]
    by_model: dict[type[models.Model], list[models.Model]] = {}
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        by_model.setdefault(type(row), []).append(row)
    for model, group in by_model.items():
        sql, fields = _insert_statement(connection.vendor, model)
        with connection.cursor() as cursor:
            cursor.executemany(sql, [_stored_values(row, fields, connection) for row in group])


def update(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save these fields of rows of one model. `bulk_update` builds a CASE that is far slower to compile."""
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    quote = connection.ops.quote_name
    fields: list[Any] = [meta.get_field(name) for name in names]
    assignments = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    with connection.cursor() as cursor:
        values = [_stored_values(row, [*fields, meta.pk], connection) for row in rows]
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE id = %s", values)


def _stored_values(row: models.Model, fields: Sequence[Any], connection: Any) -> list[Any]:
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def increment(row: models.Model, field: str, by: int = 1) -> int:
    """Add to a counter, which locks its row until the transaction ends, and return the new value."""
    connection = connections[DEFAULT_DB_ALIAS]
    table, column = connection.ops.quote_name(row._meta.db_table), connection.ops.quote_name(field)
    key = _adapt(row.pk, connection)
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {column} = {column} + %s WHERE id = %s", [by, key])
        cursor.execute(f"SELECT {column} FROM {table} WHERE id = %s", [key])
        (value,) = cursor.fetchone()
    setattr(row, field, value)
    return value
