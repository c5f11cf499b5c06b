"""A pytest plugin (`-p tests.oracle.shadow`): each ORM query that the product runs is compiled for Oracle too.

The run fails if one breaks a rule of Oracle's that its compiler does not check, or if its grammar rejects one.
"""

import re
import sys
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path

import pytest
from django.core.exceptions import EmptyResultSet
from django.db import NotSupportedError, models
from django.db.models.query import MAX_GET_RESULTS
from django.db.models.sql import compiler as compilers
from django.db.models.sql.query import Query

from tests.oracle.grammar import rejected

_PRODUCT = str(Path(__file__).parents[2] / "governance")
_LARGE_OBJECTS = (models.TextField, models.JSONField, models.BinaryField)
_statements = {}  # with the line that made each
_faults = set()


def _refuse_large_objects(expressions, use):
    for expression in expressions:
        if isinstance(expression._output_field_or_none, _LARGE_OBJECTS):
            raise NotSupportedError(f"{use} a LOB: {expression}")


class _Strict:
    def pre_sql_setup(self, *arguments, **options):
        parts = super().pre_sql_setup(*arguments, **options)
        if self.query.distinct or (self.query.combinator and not self.query.combinator_all):
            _refuse_large_objects([each[0] for each in self.select], "DISTINCT or UNION over")
        if parts:
            _refuse_large_objects([each[0].expression for each in parts[1]], "ORDER BY")
        return parts

    def collapse_group_by(self, expressions, having):
        _refuse_large_objects(expressions, "GROUP BY")
        if any(getattr(each, "contains_subquery", False) for each in expressions):
            raise NotSupportedError("GROUP BY a subquery")
        return super().collapse_group_by(expressions, having)


@cache
def _oracle():
    from tests.oracle.recording import back_end

    oracle = back_end()
    vars(oracle).update(
        oracle_version=(23, 26), operators=oracle._standard_operators, pattern_ops=oracle._standard_pattern_ops
    )
    oracle.get_autocommit = lambda: False
    oracle.ops.compiler = cache(lambda name: type(name, (_Strict, getattr(compilers, name)), {}))
    return oracle


def oracle_statements(query):
    """Raises NotSupportedError for what Oracle would refuse or get wrong."""
    if getattr(query, "on_conflict", None):
        raise NotSupportedError("ignore_conflicts or update_conflicts")
    query = query.clone()
    if query.select_for_update and query.high_mark == MAX_GET_RESULTS:
        query.clear_limits()  # `get` sets this limit only on databases that allow it
    try:
        compiled = query.get_compiler(connection=_oracle()).as_sql()
    except EmptyResultSet:
        return []
    found = [sql for sql, _ in (compiled if isinstance(compiled, list) else [compiled]) if sql]
    if any("DBMS_LOB.SUBSTR" in sql for sql in found):
        raise NotSupportedError("a filter on a LOB, of which only the start is compared")
    # Lists of any length, and batches of any size, have one shape.
    return [re.sub(r"%s(, %s)+\)", "%s, %s)", sql).replace("%s", ":x") for sql in found if sql.count("UNION ALL") < 4]


def _caller():
    """The product's line, unless the query is a test's own."""
    frame = sys._getframe(2)
    while frame:
        name = frame.f_code.co_filename
        if name.startswith(_PRODUCT):
            return f"{name}:{frame.f_lineno}"
        if "/tests/" in name:
            return None
        frame = frame.f_back


def _shadowed(get_compiler):
    @wraps(get_compiler)
    def shadow(query, using=None, connection=None, **options):
        if using and not _paused and (line := _caller()):
            try:
                _statements.update(dict.fromkeys(oracle_statements(query), line))
            except NotSupportedError as error:
                _faults.add(f"{line}: {error}")
        # The inner query of an aggregate is given only the outer one's alias, and Oracle's has none.
        return get_compiler(query, using, connection or _oracle(), **options)

    return shadow


_paused = []


@contextmanager
def _pause():
    _paused.append(True)
    try:
        yield
    finally:
        _paused.pop()


def _by_id(method):
    """A store's own SQL is for its own database, so Oracle's compiler sees only the ids that it finds."""

    def find(store, memories, value):
        with _pause():
            ids = list(method(store, memories.model.objects.all(), value).values_list("id", flat=True))
        return memories.filter(id__in=ids)

    return find


@pytest.fixture(scope="session", autouse=True)
def compiled_for_oracle_too():
    from governance.storage.stores import store

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Query, "get_compiler", _shadowed(Query.get_compiler))
        for name in ("having_word", "tagged"):
            patch.setattr(type(store()), name, _by_id(getattr(type(store()), name)))
        yield
    _faults.update(f"{_statements[sql]}: {objection} in {sql}" for sql, objection in rejected(_statements).items())
    assert not _faults, "Oracle would refuse:\n" + "\n".join(sorted(_faults))


def pytest_terminal_summary(terminalreporter):
    if _statements:
        terminalreporter.write_line(f"{len(_statements)} distinct statements were compiled for Oracle.")
