-- name: lock
-- The sources named, and those under the claims cited.
SELECT * FROM sources
WHERE wiki_id = %(wiki)s AND current_version > 0 AND source_id = ANY (%(sources)s::text[] || ARRAY(
    SELECT c.source_id::text
    FROM claims cl JOIN citations c USING (wiki_id, document_id, revision, claim)
    WHERE cl.wiki_id = %(wiki)s AND cl.claim_id = ANY (%(claims)s::text[])
))
ORDER BY source_id
FOR SHARE

-- name: versions
SELECT v.source_id, v.version, v.retracted_at, v.retracted_source, v.retraction_reason,
       CASE WHEN sum(v.length) OVER () <= %(most)s THEN v.text END AS text
FROM jsonb_array_elements(%(wanted)s::jsonb) w
CROSS JOIN LATERAL (
    SELECT * FROM version_status v
    WHERE (v.wiki_id, v.source_id, v.version) = (%(wiki)s, w ->> 0, (w ->> 1)::integer) LIMIT 1
) v

-- name: earlier
SELECT c.*, (
    SELECT text FROM claims cl
    WHERE (cl.wiki_id, cl.document_id, cl.revision, cl.claim) = (c.wiki_id, c.document_id, c.revision, c.claim)
) AS claim_text
FROM citation_status c
WHERE (c.wiki_id, c.document_id, c.revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.citation

-- name: claims
SELECT cl.claim_id, cl.reason AS claim_reason, c.*
FROM claims cl
JOIN documents d ON (d.wiki_id, d.document_id, d.current_revision) = (cl.wiki_id, cl.document_id, cl.revision)
LEFT JOIN LATERAL (
    SELECT * FROM citation_status c
    WHERE (c.wiki_id, c.document_id, c.revision, c.claim) = (cl.wiki_id, cl.document_id, cl.revision, cl.claim)
    ORDER BY c.citation
) c ON true
WHERE cl.wiki_id = %(wiki)s AND cl.claim_id = ANY (%(claims)s::text[]) AND d.archived_at IS NULL

-- name: pages
SELECT unnest(link_keys) AS key FROM documents
WHERE wiki_id = %(wiki)s AND kind = 'page' AND link_keys && %(keys)s::text[] AND archived_at IS NULL
  AND document_id <> %(self)s
UNION ALL
SELECT lower(substring(path FROM '([^/]+)\.[mM][dD]$')) FROM companions WHERE wiki_id = %(wiki)s

-- name: source_ids
SELECT source_id FROM sources WHERE wiki_id = %(wiki)s AND archived_at IS NULL ORDER BY source_id
