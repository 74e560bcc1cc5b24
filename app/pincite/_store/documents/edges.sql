-- name: add
WITH restored AS (
    UPDATE documents SET archived_at = NULL WHERE (wiki_id, document_id) = (%(wiki)s, %(document)s) AND archived_at IS NOT NULL
)
INSERT INTO edges (wiki_id, document_id, subject, predicate, object)
VALUES (%(wiki)s, %(document)s, %(subject)s, %(predicate)s, %(object)s)
ON CONFLICT DO NOTHING

-- name: live
-- Adds the document d and its claim c to the edge e.
LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id) AND archived_at IS NULL LIMIT 1) d,
LATERAL (
    SELECT * FROM claim_status c WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision) LIMIT 1
) c

-- name: list
SELECT document_id FROM edges
WHERE %(node)s::text IS NULL AND wiki_id = %(wiki)s AND document_id > %(after)s
  AND (SELECT archived_at IS NULL FROM documents d WHERE (d.wiki_id, d.document_id) = (edges.wiki_id, edges.document_id))
UNION ALL
SELECT document_id FROM (
    SELECT * FROM edges WHERE (subject, wiki_id) = (%(node)s::text, %(wiki)s)
    UNION
    SELECT * FROM edges WHERE (object, wiki_id) = (%(node)s::text, %(wiki)s)
) e
WHERE document_id > %(after)s
  AND (SELECT archived_at IS NULL FROM documents d WHERE (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id))
ORDER BY document_id
LIMIT %(limit)s

-- name: among
unnest(%(documents)s::bigint[]) wanted (id),
LATERAL (SELECT * FROM edges e WHERE (e.wiki_id, e.document_id) = (%(wiki)s, wanted.id) LIMIT 1) e,
-- include: live

-- name: described
SELECT e.*, d.name AS id, c.revision, c.status, c.reason FROM
-- include: among

-- name: citations
SELECT cited.*, (
    SELECT created_at FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (c.wiki_id, c.document_id, c.revision)
) AS created_at
FROM
-- include: among
, LATERAL (
    SELECT * FROM citation_status s WHERE (s.wiki_id, s.document_id, s.revision) = (c.wiki_id, c.document_id, c.revision)
    ORDER BY citation
) cited

-- name: steps
-- The edges that lead on from these nodes, whatever their status.
SELECT node, e.*
FROM unnest(%(nodes)s::text[]) node, LATERAL (
    SELECT document_id, object AS other FROM edges WHERE (subject, wiki_id) = (node, %(wiki)s)
    UNION ALL
    SELECT document_id, subject FROM edges WHERE %(both_ways)s AND (object, wiki_id) = (node, %(wiki)s)
) e
LIMIT %(limit)s
