-- name: latest
SELECT * FROM standing_retractions WHERE (wiki_id, source_id) = (%(wiki)s, %(source)s) ORDER BY retraction_id DESC LIMIT 1

-- name: add
INSERT INTO retractions (wiki_id, source_id, reason, author) VALUES (%(wiki)s, %(source)s, %(reason)s, %(author)s)
RETURNING *

-- name: reinstate
INSERT INTO reinstatements (wiki_id, retraction_id, reason, author)
VALUES (%(wiki)s, %(retraction)s, %(reason)s, %(author)s)
RETURNING *, %(source)s::text AS source_id

-- name: affected
WITH covered AS (
    SELECT v.wiki_id, v.source_id, v.version
    FROM retracted_bytes b JOIN versions v USING (wiki_id, sha256)
    WHERE (b.wiki_id, b.retraction_id) = (%(wiki)s, %(retraction)s)
)
SELECT 'source' AS kind, source_id AS name FROM covered
UNION
SELECT d.kind, d.name
FROM covered
JOIN citations c USING (wiki_id, source_id, version)
JOIN documents d ON (d.wiki_id, d.document_id, d.current_revision) = (c.wiki_id, c.document_id, c.revision)
WHERE d.archived_at IS NULL
ORDER BY name
