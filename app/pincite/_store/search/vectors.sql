-- name: waiting_wikis
SELECT name FROM wikis w WHERE EXISTS (SELECT FROM embedding_queue q WHERE q.wiki_id = w.wiki_id AND error IS NULL)

-- name: queued
SELECT count(*) - count(error) AS pending, count(error) AS failed FROM embedding_queue

-- name: adopt_model
UPDATE wikis SET embedder = %(name)s, embedder_sha256 = %(sha256)s, dimensions = %(dimensions)s
WHERE wiki_id = %(wiki)s AND embedder_sha256 IS NULL

-- name: lease
WITH leased AS (
    UPDATE embedding_queue SET leased_until = statement_timestamp() + make_interval(secs => %(seconds)s),
           attempts = attempts + 1, error = CASE WHEN attempts >= 5 THEN 'its worker died each time' END
    WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
        SELECT entry_id FROM embedding_queue
        WHERE wiki_id = %(wiki)s AND (leased_until IS NULL OR leased_until < statement_timestamp())
          AND error IS NULL AND (attempts > 0) = %(again)s
        ORDER BY entry_id LIMIT %(limit)s FOR UPDATE SKIP LOCKED
    ))
    RETURNING entry_id, error
)
SELECT entry_id, digest, title, heading, text,
       (SELECT true FROM vectors v WHERE (v.wiki_id, v.digest) = (e.wiki_id, e.digest)) IS NULL AS needed
FROM entries e
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM leased WHERE error IS NULL))

-- name: add
INSERT INTO vectors
SELECT %(wiki)s, digest, embedding::vector FROM unnest(%(digests)s::bytea[], %(vectors)s::text[]) v (digest, embedding)
-- Its source may have been erased while the model ran.
WHERE (SELECT true FROM entries e WHERE (e.digest, e.wiki_id) = (v.digest, %(wiki)s) LIMIT 1)
ORDER BY digest
ON CONFLICT DO NOTHING

-- name: finish
-- A row that is locked is being deleted by a writer, and waiting for it could deadlock.
DELETE FROM embedding_queue
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
    SELECT entry_id FROM embedding_queue WHERE wiki_id = %(wiki)s AND entry_id = ANY (%(entries)s::bigint[])
    FOR UPDATE SKIP LOCKED
))

-- name: fail
-- It is tried once more, alone, in case the fault was a passing one.
UPDATE embedding_queue SET leased_until = NULL, error = CASE WHEN attempts > 1 THEN %(error)s END
WHERE (wiki_id, entry_id) = (%(wiki)s, %(entry)s)

-- name: release
UPDATE embedding_queue SET leased_until = NULL, attempts = greatest(attempts - 1, 0)
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
    SELECT entry_id FROM embedding_queue WHERE wiki_id = %(wiki)s AND entry_id = ANY (%(entries)s::bigint[])
    FOR UPDATE SKIP LOCKED
))

-- name: build_index
SELECT build_vector_index(%(wiki)s)

-- name: state
SELECT EXISTS (SELECT FROM vectors WHERE wiki_id = %(wiki)s OFFSET %(least)s - 1) AS enough,
       EXISTS (SELECT FROM embedding_queue WHERE wiki_id = %(wiki)s AND error IS NULL OFFSET %(batch)s) AS backlog

-- name: forget_model
SELECT forget_vectors(%(wiki)s)

-- name: requeue
INSERT INTO embedding_queue (wiki_id, entry_id)
SELECT wiki_id, entry_id FROM entries e
WHERE wiki_id = %(wiki)s AND (SELECT true FROM vectors v WHERE (v.wiki_id, v.digest) = (e.wiki_id, e.digest)) IS NULL
ON CONFLICT (wiki_id, entry_id) DO UPDATE SET leased_until = NULL, attempts = 0, error = NULL

-- name: wait_for_table
LOCK TABLE vectors IN ROW EXCLUSIVE MODE
