"""Everything that the product sends to Oracle in its own words, run over a recording connection."""

from datetime import UTC, datetime
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState

from governance.inference.names import DEFAULT_MODEL
from governance.models import Embedding, Memory, Scope
from governance.models.prepared import increment, insert, update
from governance.recall.ranking import Weights, ask, rank
from governance.storage.oracle import extras
from governance.storage.oracle.store import OracleStore
from governance.storage.pooled import scope_mark
from governance.storage.servers import migration_lock
from governance.storage.snapshots import snapshot
from governance.storage.terms import index_terms, quantise

NOW = datetime(2026, 3, 1, tzinfo=UTC)
SCOPE = Scope(id=UUID(int=1))
MEMORY_ID, LINKED_ID = UUID(int=2), UUID(int=3)
VECTOR = np.linspace(-1, 1, 384, dtype=np.float32)
TERMS = index_terms(
    text="Refunds take ten days", speaker=None, observed_at=NOW, entities=[], facts=[], tags=["billing"], metadata={}
)
store = OracleStore()


def migrate(recorder):
    executor, state = MigrationExecutor(connection), ProjectState()
    for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes("governance"), clean_start=True):
        with connection.schema_editor() as editor:
            state = migration.apply(state, editor)


def save(recorder):
    memory = Memory(id=MEMORY_ID, scope=SCOPE, terms=TERMS)
    default = Embedding(memory=memory, model=DEFAULT_MODEL, vector=quantise(VECTOR))
    store.save([default, Embedding(memory=memory, model="other", vector=quantise(VECTOR[:8]))])


def recall(recorder, query="refunds in February 2026", size=2, **filters):
    question = ask(query, VECTOR, now=NOW, **filters)
    moment = datetime(2026, 1, 1)  # noqa: DTZ001 - as the driver gives it
    state = ("semantic", "active", None, 0, moment, moment, None, 0.5, 0.0, None)
    recorder.answers = {
        "m.feedback_score": [
            (SCOPE.id.hex, MEMORY_ID.hex, quantise(VECTOR), TERMS, *state),
            (SCOPE.id.hex, LINKED_ID.hex, quantise(-VECTOR), None, *state),
        ],
        "GRAPH_TABLE": [(MEMORY_ID.hex, LINKED_ID.hex)],
        "AVG(": [(size, 4.0)],
        "asked.item": [(literal(question.word_terms[0]), 1)] if question.word_terms else [],
        "SCORE(1)": [(MEMORY_ID.hex, 12)],
        "VECTOR_DISTANCE": [(MEMORY_ID.hex, 0.0)],
    }
    with store.candidates([SCOPE], DEFAULT_MODEL, question, 10) as indexes:
        return rank(indexes, question, weights=Weights(), linked=store.linked, limit=10)


def literal(term):
    return f"{{t{scope_mark(SCOPE.id, DEFAULT_MODEL):08x}{term:08x}}}"


def nearest(recorder, among=None):
    recorder.answers = {"VECTOR_DISTANCE": [(MEMORY_ID.hex, 0.25)]}
    return store.nearest(SCOPE, quantise(VECTOR), "semantic", 5, among)


def browse(recorder):
    list(store.tagged(store.containing(Memory.objects.all(), "100% Crème"), 'a "tag"').values_list("id"))


def unindexed(recorder):
    list(store.unindexed(Embedding.objects.all()).values_list("id"))


def embed(recorder):
    recorder.answers = {"VECTOR_EMBEDDING": [([3.0, 4.0],), ([0.0, 2.0],)]}
    return extras.embed(extras.load_model("minilm", b"onnx").partition(":")[2], ["é" * 3000, ""])


def everything(recorder):
    with migration_lock():
        migrate(recorder)
    save(recorder)
    recall(recorder)
    recall(recorder, size=50_000, as_of=NOW, tags=["billing"], types=["semantic"])
    nearest(recorder)
    nearest(recorder, among={str(MEMORY_ID)})
    browse(recorder)
    unindexed(recorder)
    embed(recorder)
    for kind in ("hnsw", "ivf"):
        extras.build_vector_index(kind)
    recorder.answers = {'SELECT "REVISION"': [(1,)]}
    with snapshot():
        insert([SCOPE])
        update([SCOPE], ["epoch"])
        increment(SCOPE, "revision")
