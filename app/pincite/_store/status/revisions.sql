-- name: revision
SELECT r.*, d.name, d.archived_at
FROM documents d
JOIN revisions r ON (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id)
                AND r.revision = coalesce(%(revision)s::integer, d.current_revision)
WHERE (d.wiki_id, d.kind, d.name) = (%(wiki)s, %(kind)s, %(name)s)

-- name: about_claim
LATERAL (
    SELECT cl.body_start AS start, cl.body_end AS end, s.judge, s.score, CASE WHEN cl.reason = 'overridden' THEN (
        SELECT string_agg(DISTINCT o.reason, ' ') FROM overrides o
        WHERE (o.wiki_id, o.document_id, o.claim_id) = (cl.wiki_id, cl.document_id, cl.claim_id)
    ) END AS overridden
    FROM claims cl LEFT JOIN claim_scores s USING (wiki_id, document_id, revision, claim)
    WHERE (cl.wiki_id, cl.document_id, cl.revision, cl.claim) = (%(wiki)s, %(document)s, %(revision)s, c.claim)
    LIMIT 1
) about

-- name: claims
SELECT c.*, about.* FROM claim_status c,
-- include: about_claim
WHERE (c.wiki_id, c.document_id, c.revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.claim

-- name: citations
SELECT c.*, r.created_at
FROM citation_status c JOIN revisions r USING (wiki_id, document_id, revision)
WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.citation

-- name: revision_then
SELECT r.revision FROM documents d JOIN revisions r USING (wiki_id, document_id)
WHERE (d.wiki_id, d.kind, d.name) = (%(wiki)s, %(kind)s, %(name)s) AND r.created_at <= %(moment)s
  AND archived_at_as_of(d.wiki_id, d.kind, d.name, %(moment)s) IS NULL
ORDER BY r.revision DESC
LIMIT 1

-- name: claims_then
SELECT c.*, about.* FROM claim_status_as_of(%(moment)s) c,
-- include: about_claim
WHERE (c.wiki_id, c.document_id, c.revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.claim

-- name: citations_then
SELECT c.*, r.created_at
FROM citation_status_as_of(%(moment)s) c JOIN revisions r USING (wiki_id, document_id, revision)
WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.citation
