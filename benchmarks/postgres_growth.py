"""Recall latency in one scope as PostgreSQL's tables grow around it.

DATABASE_URL names an empty database, and a superuser.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import connection

from benchmarks.harness import Timing, installation, print_table, timed
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.workload import batches, distinct_questions, distinct_writes

MEASURED, SMALL, BIG = "user:measured", "user:small", "user:big"
WRITTEN, IN_SMALL_SCOPE, COPIES_IN_BIG_SCOPE, QUESTIONS, K = 2_000, 20, 50, 200, 10
FIRST_SIZE = 20_000
TABLES = ("ma_episode", "ma_memory", "ma_embedding", "ma_search")


def fill(data: Path) -> Any:
    """Write the two real scopes, and return the principal who may read them."""
    from governance.access.principals import OPERATOR, system
    from governance.access.tenants import create_tenant
    from governance.formation.inputs import Write
    from governance.formation.write import write_memories

    principal = system(create_tenant("growth"), OPERATOR)
    writes = distinct_writes(data, MEASURED, WRITTEN, seed=5)
    for batch in batches(writes, 200):
        write_memories(principal, [Write(**each) for each in batch])
    with connection.cursor() as cursor:
        for table in TABLES:
            cursor.execute(f"CREATE TEMP TABLE original_{table} AS SELECT * FROM {table}")
    trips = [f"On day {day} of the trip we walked along the coast." for day in range(IN_SMALL_SCOPE)]
    write_memories(principal, [Write(text=text, scope=SMALL, type="episodic") for text in trips])
    return principal


def multiply(principal: Any, scope_of_copy: dict[int, str]) -> None:
    """Copy the written rows under new ids, since embedding a million texts would take half an hour."""
    from governance.models import Scope

    revision = Scope.objects.get(name=MEASURED).revision
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica; SET maintenance_work_mem = '1GB'")
        cursor.execute("SELECT indexdef FROM pg_indexes WHERE indexname = 'ma_search_terms'")
        (term_index,) = cursor.fetchone()
        cursor.execute("DROP INDEX ma_search_terms")
        for copy, name in scope_of_copy.items():
            scope, _ = Scope.objects.get_or_create(tenant=principal.tenant, name=name, kind="user", revision=revision)
            for table in TABLES:
                columns = [each.name for each in connection.introspection.get_table_description(cursor, table)]
                changed = _changed_columns(table, copy, scope.id)
                values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
                cursor.execute(f"INSERT INTO {table} SELECT {values} FROM original_{table}")
        cursor.execute(f"{term_index}; RESET session_replication_role")
        cursor.execute("VACUUM ANALYZE")


def _changed_columns(table: str, copy: int, scope_id: UUID) -> dict[str, str]:
    from governance.inference.names import DEFAULT_MODEL
    from governance.storage.pooled import scope_mark

    texts = {name: f"overlay({name} placing 'x{copy:03x}' from 1)" for name in ("identity", "live_identity", "key")}
    keys = ("id", "memory_id", "embedding_id", "episode_id", "lineage")
    changed = texts | {name: f"overlay({name}::text placing 'f{copy:03x}' from 1)::uuid" for name in keys}
    if table == "ma_search":
        mark = scope_mark(scope_id, DEFAULT_MODEL) << 32
        changed["terms"] = f"ARRAY(SELECT term & {2**32 - 1} | {mark} FROM unnest(terms) AS term)"
    return changed | {"scope_id": f"'{scope_id}'"}


def answer(principal: Any, scope: str, question: str) -> list[UUID]:
    from governance.recall.inputs import RecallRequest
    from governance.recall.search import recall

    return [hit["id"] for hit in recall(principal, RecallRequest(query=question, scopes=[scope], k=K))["items"]]


def measure(principal: Any, scope: str, questions: list[str]) -> tuple[Timing, list[list[UUID]]]:
    """Each question is asked once to fill the caches, and timed the second time."""
    answers = [answer(principal, scope, question) for question in questions]
    return timed(lambda question: answer(principal, scope, question), questions), answers


def measure_big_scope(principal: Any, questions: list[str]) -> tuple[Timing, Timing]:
    """As the database searches it, and once this process has loaded it."""
    from governance.storage.stores import store

    loading = store().large.loading
    with loading:
        in_database, _ = measure(principal, BIG, questions)
    answer(principal, BIG, questions[0])
    with loading:
        return in_database, measure(principal, BIG, questions)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    if not os.environ.get("DATABASE_URL", "").startswith("postgres"):
        sys.exit("Set DATABASE_URL to an empty PostgreSQL database.")
    questions = distinct_questions(options.data)[:QUESTIONS]
    with installation():
        principal = fill(options.data)
        first, last = FIRST_SIZE // WRITTEN, options.rows // WRITTEN
        multiply(principal, {copy: f"user:{copy}" for copy in range(1, first)})
        before, answers_before = measure(principal, MEASURED, questions)
        in_big_scope = dict.fromkeys(range(first, first + COPIES_IN_BIG_SCOPE), BIG)
        multiply(principal, {copy: in_big_scope.get(copy, f"user:{copy}") for copy in range(first, last)})
        after, answers_after = measure(principal, MEASURED, questions)
        same = sum(set(one) == set(other) for one, other in zip(answers_before, answers_after, strict=True))
        small = len(answer(principal, SMALL, "Where did we walk on the trip?"))
        in_database, in_process = measure_big_scope(principal, questions[: QUESTIONS // 4])
    growth = after.median / before.median
    rows = [
        (f"Recall among {WRITTEN:,}, in tables of {FIRST_SIZE:,}", before),
        (f"The same in tables of {options.rows:,}", f"{after}: {growth:.2f} times"),
        ("Answers that stayed the same", f"{same} of {len(questions)}"),
        (f"Hits from a scope of {IN_SMALL_SCOPE} there", f"{small} of {K}"),
        (f"Recall among {WRITTEN * COPIES_IN_BIG_SCOPE:,} there", in_process),
        ("The same until it is loaded", in_database),
    ]
    print_table(("PostgreSQL", ""), rows)
    if growth > 2 or small < K:
        sys.exit("Latency more than doubled, or the small scope did not fill its top k.")


if __name__ == "__main__":
    main()
