-- name: latest
SELECT *, EXISTS (SELECT FROM erasures e WHERE (e.wiki_id, e.retraction_id) = (r.wiki_id, r.retraction_id)) AS erased
FROM standing_retractions r WHERE (wiki_id, source_id) = (%(wiki)s, %(source)s) ORDER BY retraction_id DESC LIMIT 1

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
SELECT DISTINCT 'source' AS kind, source_id AS name, false AS only_pins FROM covered
UNION ALL
SELECT d.kind, d.name, bool_and(c.claim IS NULL)
FROM covered
JOIN citations c USING (wiki_id, source_id, version)
JOIN documents d ON (d.wiki_id, d.document_id, d.current_revision) = (c.wiki_id, c.document_id, c.revision)
WHERE d.archived_at IS NULL
GROUP BY d.kind, d.name
ORDER BY name

-- name: standing
SELECT source_id AS source, reason, author, created_at AS retracted_at, NOT covers_uploads AS reissued,
       ARRAY(
           SELECT b.sha256 FROM retracted_bytes b JOIN retracted x USING (wiki_id, sha256)
           WHERE (b.wiki_id, b.retraction_id) = (r.wiki_id, r.retraction_id) ORDER BY 1
       ) AS sha256
FROM standing_retractions r
WHERE wiki_id = %(wiki)s
ORDER BY retraction_id

-- name: known
SELECT bool_or(i.created_at IS NULL) AS standing, bool_or(i.created_at > %(since)s) AS reinstated
FROM retractions r
LEFT JOIN reinstatements i USING (wiki_id, retraction_id)
WHERE (r.wiki_id, r.source_id) = (%(wiki)s, %(source)s) AND %(sha256s)s::text[] <@ ARRAY(
    SELECT sha256 COLLATE "default" FROM retracted_bytes b WHERE (b.wiki_id, b.retraction_id) = (r.wiki_id, r.retraction_id)
)

-- name: adopt
INSERT INTO retractions (wiki_id, source_id, reason, author, sha256s, covers_source)
VALUES (%(wiki)s, %(source)s, %(reason)s, %(author)s, %(sha256s)s::text[], %(covers_source)s)
