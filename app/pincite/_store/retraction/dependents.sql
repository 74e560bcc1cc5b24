-- name: resting
-- As a retraction would: every version of the source, and the same bytes under any id.
WITH covered AS (
    SELECT DISTINCT same.* FROM versions v,
    LATERAL (SELECT source_id, version FROM versions s WHERE (s.sha256, s.wiki_id) = (v.sha256, v.wiki_id) OFFSET 0) same
    WHERE (v.wiki_id, v.source_id) = (%(wiki)s, %(source)s)
), resting AS MATERIALIZED (
    SELECT d.kind, d.name, c.* FROM covered v,
    LATERAL (
        SELECT wiki_id, document_id, revision, claim, edge_path FROM citations c
        WHERE (c.source_id, c.wiki_id, c.version) = (v.source_id, %(wiki)s, v.version) OFFSET 0
    ) c,
    LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (c.wiki_id, c.document_id) LIMIT 1) d
    WHERE d.archived_at IS NULL AND d.current_revision = c.revision
)

-- name: totals
-- include: resting
SELECT count(DISTINCT (document_id, claim)) FILTER (WHERE kind <> 'edge' AND claim IS NOT NULL) AS claims,
       count(DISTINCT document_id) FILTER (WHERE kind = 'edge') AS edges,
       count(DISTINCT document_id) FILTER (WHERE kind = 'page') AS pages,
       count(DISTINCT document_id) FILTER (WHERE kind = 'answer') AS answers,
       ARRAY(SELECT DISTINCT source_id::text FROM covered WHERE source_id <> %(source)s ORDER BY 1) AS copies
FROM resting

-- name: documents
-- include: resting
SELECT d.kind, d.name, d.place, d.claim_count, r.*, coalesce((
    SELECT jsonb_agg(jsonb_build_object('claim_id', claim_id, 'text', text) ORDER BY claim) FROM claims c
    WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.revision) AND c.claim = ANY (d.claims[:%(claims)s])
), '[]') AS claims, ARRAY(
    SELECT DISTINCT unnest(edge_path) FROM resting e WHERE e.document_id = d.document_id ORDER BY 1
) AS edges
FROM (
    SELECT wiki_id, document_id, revision, kind, name, place, count(DISTINCT claim) AS claim_count,
           array_agg(DISTINCT claim ORDER BY claim) AS claims
    FROM resting, LATERAL (SELECT array_position(ARRAY['page', 'edge', 'answer'], kind) || name COLLATE "C" AS place) p
    WHERE place > %(after)s
    GROUP BY wiki_id, document_id, revision, kind, name, place
    ORDER BY place LIMIT %(limit)s
) d, LATERAL (
    SELECT coalesce(title, question) AS title FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.revision) LIMIT 1
) r
ORDER BY d.place
