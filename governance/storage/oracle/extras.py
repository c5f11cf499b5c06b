"""What an operator may add to an Oracle database: a vector index, and an embedding model that runs inside it."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import oracledb
from django.db import DatabaseError, connection
from numpy.typing import NDArray

from governance.errors import Invalid, Unavailable
from governance.inference.names import IN_DATABASE
from governance.storage.oracle.calls import Bind, select
from governance.storage.oracle.statements import VECTOR_INDEX

_ORGANISATIONS = {
    "hnsw": "INMEMORY NEIGHBOR GRAPH DISTANCE COSINE WITH TARGET ACCURACY 95 "
    "PARAMETERS (TYPE HNSW, NEIGHBORS 16, EFCONSTRUCTION 200)",
    "ivf": "NEIGHBOR PARTITIONS DISTANCE COSINE WITH TARGET ACCURACY 95",
}
_EMBEDDED_BYTES = 4_000  # the most that a VARCHAR2 holds, and more than these models read


def build_vector_index(kind: str) -> None:
    """Replaces the one there is. Searches are exact meanwhile."""
    _execute(f"DROP INDEX IF EXISTS {VECTOR_INDEX}")
    _execute(f"CREATE VECTOR INDEX {VECTOR_INDEX} ON ma_search (default_vector) ORGANIZATION {_ORGANISATIONS[kind]}")


def load_model(name: str, onnx: bytes) -> str:
    """Returns the name by which a tenant chooses it."""
    values = {"model_name": _identifier(name), "model_data": Bind(onnx, oracledb.DB_TYPE_BLOB)}
    _execute(
        "BEGIN DBMS_VECTOR.LOAD_ONNX_MODEL(model_name => %(model_name)s, model_data => %(model_data)s); END;/", values
    )
    return IN_DATABASE + _identifier(name)


def embed(name: str, texts: Sequence[str]) -> list[NDArray[np.float32]]:
    """Unit vectors, in one round trip."""
    statement = f"""
        SELECT VECTOR_EMBEDDING({_identifier(name)} USING t.body AS data) FROM JSON_TABLE(
            %(texts)s, '$[*]' COLUMNS (place FOR ORDINALITY, body VARCHAR2({_EMBEDDED_BYTES}) PATH '$')
        ) t ORDER BY t.place"""
    starts = [text.encode()[:_EMBEDDED_BYTES].decode(errors="ignore") or " " for text in texts]  # "" would be NULL
    try:
        rows = select(statement, {"texts": json.dumps(starts)})
    except DatabaseError as error:
        raise _refusal(error) from None
    vectors = [np.array(vector, np.float32) for (vector,) in rows]
    return [vector / np.linalg.norm(vector) for vector in vectors]


def _identifier(name: str) -> str:
    """A model's name cannot be bound, so it is checked."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name):
        raise Invalid("A model's name in Oracle is a letter, then letters, digits or _.")
    return name.upper()


def _execute(statement: str, values: dict[str, Any] | None = None) -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute(statement, values)
    except DatabaseError as error:
        raise _refusal(error) from None


def _refusal(error: DatabaseError) -> Unavailable:
    return Unavailable(f"Oracle answered: {str(error).splitlines()[0]}")
