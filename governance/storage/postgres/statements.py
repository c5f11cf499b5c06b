"""PostgreSQL's statements.

A scope's size is unknown to the planner, so nothing is left to its estimates: `OFFSET 0` keeps each lateral
subquery an index lookup, and lists are merged by grouping, never by joining.
"""

from governance.storage.pooled import ENTRY_COLUMNS, LINKS_OF_A_MEMORY, TURNS_AFTER, TURNS_BEFORE

# FOR SHARE waits for a change of state that is under way, whose trigger could not yet see this row.
SAVE = """
INSERT INTO ma_search
    (embedding_id, memory_id, scope_id, standing, valid_from, valid_to, observed_at, type, model, length, signs, terms,
    vector)
SELECT %(embedding)s, m.id, m.scope_id, ma_standing(m.status), date_part('epoch', m.valid_from),
    date_part('epoch', coalesce(m.valid_to, 'infinity')), date_part('epoch', m.observed_at), m.type, %(model)s,
    %(length)s, binary_quantize(%(vector)s::halfvec), %(terms)s::bigint[], %(vector)s::halfvec
FROM ma_memory m WHERE m.id = %(memory)s FOR SHARE
ON CONFLICT (embedding_id) DO UPDATE SET terms = excluded.terms, length = excluded.length
"""

IN_SCOPE = "scope_id = %(scope)s AND model = %(model)s"
IN_FORCE = "standing >= %(standing)s AND valid_from <= %(at)s AND valid_to > %(at)s"
OF_TYPES = "type = ANY(%(types)s::text[])"
HOLDING_TERMS = "terms @> %(required)s::bigint[]"

_SIGNS_APART = "signs <~> (SELECT binary_quantize(%(vector)s::halfvec))"
_LEAST_SHARE_COMPARED = 0.02
_COSINE = "1 - (vector <=> %(vector)s::halfvec)"

# Terms carry their scope, so `IS TRUE` keeps the scope's own index, which may be vast, out of each term's lookup.
PROPOSE = f"""
WITH eligible AS MATERIALIZED (
    SELECT embedding_id, length, {_SIGNS_APART} AS distance, observed_at <@ %(periods)s::int8multirange AS timely
    FROM ma_search WHERE {IN_SCOPE} AND {{conditions}}
), totals AS (
    SELECT count(*)::float8 AS size, greatest(avg(length), 1)::float8 AS mean_length FROM eligible
), postings AS MATERIALIZED (
    SELECT embedding_id, term, frequency,
        weight * ln((size + 21) / (frequency + 0.5::float8))
        * repeats / (repeats + 0.54::float8 + 0.36::float8 * length / mean_length) AS bm25
    FROM totals, unnest(%(terms)s::bigint[], %(weights)s::float8[]) AS asked (term, weight), LATERAL (
        SELECT *, count(*) OVER () AS frequency FROM (
            SELECT embedding_id, length, cardinality(array_positions(terms, term)) AS repeats
            FROM ma_search WHERE terms @> ARRAY[term] AND ({IN_SCOPE} AND {{conditions}}) IS TRUE OFFSET 0
        ) AS holding
    ) AS counted
), shortlist AS (
    SELECT embedding_id, max(bm25) AS bm25 FROM (
        (SELECT embedding_id, sum(bm25) AS bm25 FROM postings GROUP BY 1 ORDER BY 2 DESC LIMIT %(shortlist)s)
        UNION ALL (
            SELECT embedding_id, 0 FROM eligible ORDER BY distance
            LIMIT (SELECT greatest(%(shortlist)s, size * {_LEAST_SHARE_COMPARED}) FROM totals)
        )
        UNION ALL (SELECT embedding_id, 0 FROM eligible WHERE timely ORDER BY distance LIMIT %(shortlist)s)
    ) AS lists GROUP BY 1
), scored AS MATERIALIZED (
    SELECT memory_id, cosine, bm25,
        cosine / greatest(max(cosine) OVER (), 0.3) + bm25 / greatest(max(bm25) OVER (), 1) + 0.5 * timely::int AS total
    FROM shortlist, LATERAL (
        SELECT memory_id, {_COSINE} AS cosine, observed_at <@ %(periods)s::int8multirange AS timely
        FROM ma_search WHERE embedding_id = shortlist.embedding_id OFFSET 0
    ) AS exact
)
SELECT ARRAY(SELECT memory_id FROM scored ORDER BY total DESC LIMIT %(count)s),
    ARRAY(
        (SELECT memory_id FROM scored ORDER BY cosine DESC LIMIT %(count)s)
        UNION (SELECT memory_id FROM scored WHERE bm25 > 0 ORDER BY bm25 DESC LIMIT %(count)s)
    ),
    size, mean_length, ARRAY(SELECT ARRAY[term, frequency] FROM postings GROUP BY term, frequency)
FROM totals
"""

POOL = f"""
WITH seeds AS (
    SELECT DISTINCT id FROM unnest(%(leaders)s::uuid[] || %(others)s::uuid[]) AS id
), pool AS (
    SELECT id FROM seeds
    UNION SELECT turn.id FROM unnest(%(leaders)s::uuid[]) AS leader (id),
        LATERAL (SELECT episode_id, position FROM ma_memory WHERE id = leader.id OFFSET 0) AS place,
        LATERAL (
            SELECT id FROM ma_memory WHERE episode_id = place.episode_id
            AND position BETWEEN place.position - {TURNS_BEFORE} AND place.position + {TURNS_AFTER} OFFSET 0
        ) AS turn
    UNION SELECT linked.id FROM seeds, LATERAL (
        (SELECT target_id FROM ma_link WHERE origin_id = seeds.id LIMIT {LINKS_OF_A_MEMORY})
        UNION ALL (SELECT origin_id FROM ma_link WHERE target_id = seeds.id LIMIT {LINKS_OF_A_MEMORY})
    ) AS linked (id)
)
SELECT m.scope_id, {ENTRY_COLUMNS} FROM pool,
    LATERAL (SELECT * FROM ma_memory WHERE id = pool.id OFFSET 0) AS m,
    LATERAL (SELECT vector FROM ma_embedding WHERE memory_id = pool.id AND model = %(model)s OFFSET 0) AS e
"""

_CURRENT_OF_TYPE = "standing = %(standing)s AND type = %(type)s"

NEAREST = f"""
SELECT memory_id::text, {_COSINE} AS cosine FROM (
    SELECT embedding_id FROM ma_search WHERE {IN_SCOPE} AND {_CURRENT_OF_TYPE}
    ORDER BY {_SIGNS_APART} LIMIT %(shortlist)s
) AS shortlist, LATERAL (SELECT * FROM ma_search WHERE embedding_id = shortlist.embedding_id OFFSET 0) AS exact
ORDER BY cosine DESC LIMIT %(count)s
"""

NEAREST_AMONG = f"""
SELECT memory_id::text, {_COSINE} AS cosine FROM unnest(%(among)s::uuid[]) AS given (id),
    LATERAL (SELECT id FROM ma_embedding WHERE memory_id = given.id AND model = %(model)s OFFSET 0) AS embedding,
    LATERAL (SELECT * FROM ma_search WHERE embedding_id = embedding.id OFFSET 0) AS exact
WHERE {IN_SCOPE} AND {_CURRENT_OF_TYPE}
ORDER BY cosine DESC LIMIT %(count)s
"""
