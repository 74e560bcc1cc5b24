-- name: waiting_wikis
SELECT name FROM wikis w WHERE (SELECT true FROM log_queue q WHERE q.wiki_id = w.wiki_id LIMIT 1)

-- name: last_turn
SELECT max(turn) FROM log_queue WHERE wiki_id = %(wiki)s

-- name: lock
SELECT lock_log(%(wiki)s)

-- name: take
WITH taken AS (
    DELETE FROM log_queue WHERE wiki_id = %(wiki)s AND turn = ANY (ARRAY(
        SELECT turn FROM log_queue WHERE wiki_id = %(wiki)s AND turn <= %(last)s::bigint ORDER BY turn LIMIT %(limit)s
    ))
    RETURNING *
)
SELECT turn, kind, key, late, to_json(clock_timestamp()) #>> '{}' AS now FROM taken ORDER BY turn

-- name: add
INSERT INTO leaves (wiki_id, position, kind, key, late, entered_at, commitments, salts, hashes)
SELECT %(wiki)s, position, kind, key, late, entered_at, commitments, salts,
       ARRAY(SELECT decode(hash, 'hex') FROM unnest(hashes) hash)
FROM jsonb_to_recordset(%(rows)s::jsonb) r (
    position bigint, kind text, key jsonb, late boolean, entered_at text, commitments jsonb, salts jsonb, hashes text[]
)

-- name: size
SELECT coalesce(max(position) + 1, 0) FROM leaves WHERE wiki_id = %(wiki)s

-- name: subtrees
SELECT (SELECT hashes[(s ->> 1)::integer + 1] FROM leaves WHERE (wiki_id, position) = (%(wiki)s, (s ->> 0)::bigint))
FROM jsonb_array_elements(%(subtrees)s::jsonb) WITH ORDINALITY wanted (s, place) ORDER BY place

-- name: leaf_of
SELECT * FROM leaves_of(%(wiki)s, %(kind)s, %(key)s::jsonb) ORDER BY position LIMIT 1

-- name: leaves
SELECT * FROM leaves WHERE wiki_id = %(wiki)s AND position > %(after)s::bigint ORDER BY position LIMIT %(limit)s

-- name: queued
SELECT turn, kind, key, late, '' AS now FROM log_queue
WHERE wiki_id = %(wiki)s AND turn > %(after)s::bigint ORDER BY turn LIMIT %(limit)s

-- name: unlogged
SELECT jsonb_build_object({members}) AS key FROM {table} t WHERE wiki_id = %(wiki)s AND {condition}
EXCEPT
SELECT key FROM leaves WHERE (wiki_id, kind) = (%(wiki)s, %(kind)s)
EXCEPT
SELECT key FROM log_queue WHERE (wiki_id, kind) = (%(wiki)s, %(kind)s)
LIMIT %(limit)s

-- name: keys
SELECT key, author, created_at FROM verifier_keys ORDER BY number

-- name: lock_keys
SELECT lock_keys()

-- name: add_key
INSERT INTO verifier_keys (number, key, author) VALUES (%(number)s, %(key)s, %(author)s)
