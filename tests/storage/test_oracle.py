"""What the Oracle store sends, and what it makes of the answers. No server is involved."""

import array
import json
import re
from collections import defaultdict

import oracledb
import pytest

from governance.errors import Invalid
from governance.inference import vectors
from governance.storage.oracle import extras
from governance.storage.terms import quantise
from tests.oracle import operations
from tests.oracle.operations import LINKED_ID, MEMORY_ID, SCOPE, VECTOR
from tests.oracle.recording import recording


@pytest.fixture
def oracle(django_db_blocker):
    with django_db_blocker.unblock(), recording() as recorder:
        yield recorder


def test_the_migrations_make_what_search_needs_and_nothing_for_postgresql(oracle):
    operations.migrate(oracle)

    assert "REFERENCES ma_embedding (id) ON DELETE CASCADE" in oracle.only("VECTOR(384, INT8)").sql
    assert "SYNC (ON COMMIT)" in oracle.only("CTXSYS.CONTEXT").sql
    assert oracle.only("PROPERTY GRAPH")
    assert not oracle.having("halfvec")
    triggers, views = oracle.having("CREATE OR REPLACE TRIGGER"), oracle.having("DUALITY VIEW")
    assert [each.sql[-4:] for each in triggers] == ["END;"] * 3
    assert len(views) == 2
    for view in views:
        assert view.sql.count("FROM ma_") == view.sql.count("WITH NOINSERT NOUPDATE NODELETE")


def test_hand_written_statements_name_only_columns_that_the_migrations_make(oracle):
    """The grammar cannot tell, so a renamed field would otherwise go unnoticed."""
    operations.everything(oracle)
    tables = defaultdict(set)
    for each in oracle.having(" TABLE "):
        if made := re.match(r'\w+ table (?:if not exists )?"?(\w+)"? (.*)', each.sql.lower(), re.DOTALL):
            tables[made[1]].update(re.findall(r'(?:[(,]|^add)\s*"?(\w+)"? ', made[2]))

    checked = 0
    for sql in {each.sql for each in oracle.sent}:
        aliases = re.findall(r"(?:FROM|JOIN|INTO) (ma_\w+) ([a-z]+)\b", sql)
        for table, alias in aliases:
            used = set(re.findall(rf'\b{alias}\."?(\w+)', sql.lower()))
            assert used <= tables[table], sql
            checked += len(used)
    assert checked > 100


def test_vectors_reach_the_driver_whole_in_the_column_of_their_model(oracle):
    operations.save(oracle)
    default, other = oracle.having("MERGE INTO ma_search")

    assert default.binds["default_vector"] == array.array("b", quantise(VECTOR))
    assert (default.binds["other_vector"], other.binds["default_vector"]) == (None, None)
    assert len(other.binds["other_vector"]) == 8
    assert default.input_sizes["default_vector"] is oracledb.DB_TYPE_VECTOR
    assert default.input_sizes["terms"] is oracledb.DB_TYPE_CLOB
    assert default.binds["memory_id"] == MEMORY_ID.hex
    assert not set(default.binds["terms"].split()) & set(other.binds["terms"].split())


def test_a_recall_ranks_the_pool_and_follows_the_graph(oracle):
    operations.save(oracle)
    best, linked = operations.recall(oracle)

    assert (best.id, linked.id) == (str(MEMORY_ID), str(LINKED_ID))
    assert best.evidence["text"] > 0
    assert linked.evidence["graph"] > 0
    (token,) = re.findall(r"\{(\w+)\}", oracle.only("SCORE(1)").binds["any_terms"])
    assert token in oracle.having("MERGE")[0].binds["terms"].split()
    assert json.loads(oracle.only("m.feedback_score").binds["leaders"]) == [MEMORY_ID.hex]


def test_every_search_filters_inside_its_own_query(oracle):
    operations.recall(oracle, tags=["billing"], types=["semantic"])
    searches = oracle.having("FROM ma_search")

    assert len(searches) == 5
    for search in searches:
        assert search.binds["scope_id"] == SCOPE.id.hex
        assert search.binds["memory_types"] == '["semantic"]'
        assert search.binds["moment"].timestamp() == operations.NOW.timestamp()
        assert re.fullmatch(r"\{\w+\} AND \{\w+\}", search.binds["required_terms"])
        assert "s.status = 'active'" in search.sql


def test_no_word_of_a_question_reaches_oracle_text(oracle):
    operations.recall(oracle, "refunds} NEAR {about ' OR 1=1 -- %s $fuzzy")

    assert re.fullmatch(r"\{t[0-9a-f]{16}\}\*\d+\.\d", oracle.only("SCORE(1)").binds["any_terms"])
    assert "refund" not in repr(oracle.sent).lower()


def test_only_a_large_scope_uses_the_index_and_a_short_answer_is_redone_exactly(oracle):
    operations.recall(oracle, "refunds")
    assert not oracle.having("APPROX")

    operations.recall(oracle, "refunds", size=50_000)
    assert ["APPROX" in each.sql for each in oracle.having("VECTOR_DISTANCE")] == [False, True, False]


def test_nearest_gives_cosines(oracle):
    assert operations.nearest(oracle, among={str(MEMORY_ID)}) == [(str(MEMORY_ID), 0.75)]
    assert json.loads(oracle.only("VECTOR_DISTANCE").binds["among"]) == [MEMORY_ID.hex]


def test_words_and_tags_are_bound_and_the_whole_text_is_searched(oracle):
    operations.browse(oracle)
    query = oracle.only("JSON_EXISTS")

    assert {"100%", "crème", 'a "tag"'} <= set(query.binds.values())
    assert "SUBSTR" not in query.sql


def test_a_model_is_loaded_and_embeds_in_the_database(oracle, monkeypatch):
    first, second = operations.embed(oracle)

    assert [*first, *second] == pytest.approx([0.6, 0.8, 0, 1])
    assert oracle.only("LOAD_ONNX_MODEL").binds == {"model_name": "MINILM", "model_data": b"onnx"}
    assert json.loads(oracle.only("VECTOR_EMBEDDING(MINILM ").binds["texts"]) == ["é" * 2000, " "]

    monkeypatch.setattr(vectors, "embed_in_database", extras.embed)
    assert len(vectors.uncalibrated("oracle:minilm", ["a", "b"])) == 2
    with pytest.raises(Invalid, match="letter"):
        vectors.uncalibrated("oracle:two words", ["a"])
