-- name: waiting_wikis
SELECT name FROM wikis w WHERE EXISTS (SELECT FROM embedding_queue q WHERE q.wiki_id = w.wiki_id)

-- name: adopt_model
UPDATE wikis SET embedder = %(name)s, embedder_sha256 = %(sha256)s WHERE wiki_id = %(wiki)s AND embedder_sha256 IS NULL

-- name: lease
WITH leased AS (
    UPDATE embedding_queue SET leased_until = statement_timestamp() + make_interval(secs => %(seconds)s)
    WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
        SELECT entry_id FROM embedding_queue
        WHERE wiki_id = %(wiki)s AND (leased_until IS NULL OR leased_until < statement_timestamp())
        ORDER BY entry_id LIMIT %(limit)s FOR UPDATE SKIP LOCKED
    ))
    RETURNING entry_id
)
SELECT entry_id, digest, title, text,
       (SELECT true FROM vectors v WHERE (v.wiki_id, v.digest) = (e.wiki_id, e.digest)) IS NULL AS needed
FROM entries e
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM leased))

-- name: add
INSERT INTO vectors
SELECT %(wiki)s, digest, embedding::vector FROM unnest(%(digests)s::bytea[], %(vectors)s::text[]) v (digest, embedding)
ORDER BY digest
ON CONFLICT DO NOTHING

-- name: finish
-- A row that is locked is being deleted by a writer, and waiting for it could deadlock.
DELETE FROM embedding_queue
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
    SELECT entry_id FROM embedding_queue WHERE wiki_id = %(wiki)s AND entry_id = ANY (%(entries)s::bigint[])
    FOR UPDATE SKIP LOCKED
))
