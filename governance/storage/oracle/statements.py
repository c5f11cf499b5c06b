"""Oracle's statements. A list is bound as one JSON array, so the text does not vary with its length."""

from governance.models import ONCE_TRUE
from governance.storage.pooled import ENTRY_COLUMNS, LINKS_OF_A_MEMORY, TURNS_AFTER, TURNS_BEFORE

VECTOR_INDEX = "ma_search_vectors"


def _listed(bind: str, width: int = 32) -> str:
    return f"SELECT item FROM JSON_TABLE(%({bind})s, '$[*]' COLUMNS (item VARCHAR2({width}) PATH '$'))"


SAVE = """
MERGE INTO ma_search s
USING (SELECT id, scope_id, type, status, valid_from, valid_to, observed_at FROM ma_memory WHERE id = %(memory_id)s) m
ON (s.embedding_id = %(embedding_id)s)
WHEN MATCHED THEN UPDATE SET s.terms = %(terms)s, s.words = %(words)s
WHEN NOT MATCHED THEN INSERT (embedding_id, memory_id, scope_id, model_name, memory_type, status, valid_from, valid_to,
    observed_at, words, default_vector, other_vector, terms)
VALUES (%(embedding_id)s, m.id, m.scope_id, %(model_name)s, m.type, m.status, m.valid_from, m.valid_to,
    m.observed_at, %(words)s, %(default_vector)s, %(other_vector)s, %(terms)s)
"""

_ONCE_TRUE = ", ".join(f"'{status.value}'" for status in ONCE_TRUE)

IN_SCOPE = "s.scope_id = %(scope_id)s AND s.model_name = %(model_name)s"
ACTIVE = "s.status = 'active'"
EVER_TRUE = f"s.status IN ({_ONCE_TRUE})"
VALID = "s.valid_from <= %(moment)s AND (s.valid_to IS NULL OR s.valid_to > %(moment)s)"
OF_TYPES = f"s.memory_type IN ({_listed('memory_types')})"
HOLDING_TERMS = "CONTAINS(s.terms, %(required_terms)s, 2) > 0"
AMONG = f"s.memory_id IN ({_listed('among')})"
TIMELY = "s.observed_at >= %(start_{0})s AND s.observed_at < %(end_{0})s"

TOTALS = "SELECT COUNT(*), AVG(s.words) FROM ma_search s WHERE {conditions}"

FREQUENCIES = f"""
SELECT asked.item, (SELECT COUNT(*) FROM ma_search s WHERE CONTAINS(s.terms, asked.item, 1) > 0 AND {{conditions}})
FROM ({_listed("each_term")}) asked
"""

BY_TEXT = """
SELECT s.memory_id, SCORE(1) AS relevance FROM ma_search s
WHERE CONTAINS(s.terms, %(any_terms)s, 1) > 0 AND {conditions}
ORDER BY relevance DESC FETCH FIRST %(row_limit)s ROWS ONLY
"""

BY_VECTOR_EXACTLY = """
SELECT s.memory_id, VECTOR_DISTANCE(s.{column}, %(query_vector)s, COSINE) AS distance FROM ma_search s
WHERE {conditions} ORDER BY distance FETCH EXACT FIRST %(row_limit)s ROWS ONLY
"""

# Without the hint the index may be searched first, and its few results filtered afterwards.
BY_VECTOR_INDEX = f"""
SELECT /*+ VECTOR_INDEX_TRANSFORM(s {VECTOR_INDEX} PRE_FILTER_WITHOUT_JOIN_BACK) */
    s.memory_id, VECTOR_DISTANCE(s.{{column}}, %(query_vector)s, COSINE) AS distance FROM ma_search s
WHERE {{conditions}} ORDER BY distance FETCH APPROX FIRST %(row_limit)s ROWS ONLY WITH TARGET ACCURACY 95
"""

LINKED = f"""
SELECT seed_id, other_id FROM GRAPH_TABLE (ma_graph
    MATCH (a IS remembered) -[e IS linked]- (b IS remembered)
    WHERE a.status IN ({_ONCE_TRUE}) AND b.status IN ({_ONCE_TRUE})
    COLUMNS (a.id AS seed_id, b.id AS other_id)
) WHERE seed_id IN ({_listed("seeds")})
"""

POOL = f"""
SELECT m.scope_id, {ENTRY_COLUMNS} FROM ma_memory m JOIN ma_embedding e ON e.memory_id = m.id
WHERE e."MODEL" = %(model_name)s AND m.id IN (
    {_listed("seeds")}
    UNION ALL SELECT turn.id FROM ma_memory leader JOIN ma_memory turn ON turn.episode_id = leader.episode_id
        AND turn.position BETWEEN leader.position - {TURNS_BEFORE} AND leader.position + {TURNS_AFTER}
        WHERE leader.id IN ({_listed("leaders")})
    UNION ALL SELECT other_id FROM (
        SELECT other_id, ROW_NUMBER() OVER (PARTITION BY seed_id ORDER BY other_id DESC) AS place FROM ({LINKED})
    ) WHERE place <= {LINKS_OF_A_MEMORY}
)
"""
