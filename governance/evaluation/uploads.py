"""Fixtures from a file."""

from typing import Any

from governance.access.principals import Can, Principal
from governance.errors import Forbidden, Invalid, TooLarge
from governance.evaluation.fixtures import MOST_FIXTURES, NewFixture, Unsaved, draft_fixture, save_fixtures
from governance.evaluation.runs import start_run
from governance.files.source import SourceFile
from governance.files.tables import Columns, Row, read_rows
from governance.inputs import parse

_PROBLEMS_SHOWN = 5
_COLUMNS = Columns(
    names={
        "query": ("question",),
        "scope": ("scopes",),
        "expect": ("expected", "must return", "must come back", "must"),
        "forbid": ("forbidden", "must not return", "must not come back", "must not"),
        "k": ("top k",),
    },
    required=("query", "scope"),
    json_lists=("fixtures", "items", "data"),
)


def upload_fixtures(principal: Principal, file: SourceFile, *, run: bool = True) -> dict[str, Any]:
    """All or nothing, since a suite that quietly lacks a row would pass when it should not."""
    principal.require(Can.REVIEW)
    drafts: list[Unsaved] = []
    problems: list[str] = []
    ignored: set[str] = set()
    for row in read_rows(file, _COLUMNS):
        if len(drafts) + len(problems) == MOST_FIXTURES:
            raise TooLarge(f"The file has more than {MOST_FIXTURES:,} rows, which is the limit for a tenant.")
        ignored.update(heading[:60] for heading in row.ignored)
        try:
            drafts.append(draft_fixture(principal, _fixture_in(row)))
        except (Invalid, Forbidden) as problem:
            problems.append(f"{row.where}: {str(problem).rstrip('.')}.")
    if problems:
        more = f" And {len(problems) - _PROBLEMS_SHOWN} more." if len(problems) > _PROBLEMS_SHOWN else ""
        raise Invalid(f"No fixture was added. {' '.join(problems[:_PROBLEMS_SHOWN])}{more}")
    if not drafts:
        raise Invalid("The file has no fixtures in it.")
    saved = save_fixtures(principal, drafts)
    added = sum(fixture is draft.fixture for fixture, draft in zip(saved, drafts, strict=True))
    if added and run:
        start_run(principal)
    return {"added": added, "already_there": len(drafts) - added, "ignored_columns": sorted(ignored)}


def describe_upload(outcome: dict[str, Any]) -> str:
    ignored = f" Columns that were not read: {', '.join(outcome['ignored_columns'])}." * bool(
        outcome["ignored_columns"]
    )
    return f"Fixtures added: {outcome['added']}. Already there: {outcome['already_there']}.{ignored}"


def _fixture_in(row: Row) -> NewFixture:
    fields: dict[str, Any] = {"query": row.text("query"), "scopes": row.words("scope")}
    if (k := row.number("k")) is not None:
        fields["k"] = k
    return parse(NewFixture, fields | {name: _targets(row, name) for name in ("expect", "forbid")})


def _targets(row: Row, name: str) -> list[str]:
    """A list, or one on each line of a cell. A comma is part of the text."""
    if isinstance(row.value(name), list):
        return row.words(name)
    if row.text(name).startswith('["'):
        return list(map(str, row.json(name)))
    return [line for line in row.text(name).splitlines() if line.strip()]
