-- name: revision
SELECT d.document_id, r.revision FROM documents d
JOIN revisions r ON (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id) AND r.revision = coalesce(%(revision)s::integer, d.current_revision)
WHERE (d.wiki_id, d.kind, d.name) = (%(wiki)s, %(kind)s, %(name)s)

-- name: statuses
-- No reviewer's or retraction's reason is given: those are other records, and may be about somebody else's answer.
WITH cited AS (
    SELECT * FROM citation_status WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s)
)
SELECT json_build_object(
    'at', transaction_timestamp(),
    'is_current', (SELECT is_current FROM revision_status WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s)),
    'claims', (
        SELECT coalesce(json_agg(json_build_object(
            'id', c.claim_id, 'status', c.status, 'reason', c.reason, 'judge', scored.judge, 'score', scored.score,
            'decision', (SELECT outcome FROM claim_decisions d WHERE d.decision_id = c.decision_id)
        ) ORDER BY c.claim), '[]')
        FROM claim_status c, LATERAL (
            SELECT judge, score FROM assessed_claims a
            WHERE (a.wiki_id, a.document_id, a.revision, a.claim) = (c.wiki_id, c.document_id, c.revision, c.claim) LIMIT 1
        ) scored
        WHERE (c.wiki_id, c.document_id, c.revision) = (%(wiki)s, %(document)s, %(revision)s)
    ),
    'sources', (
        SELECT coalesce(json_agg(source ORDER BY source ->> 'name', source -> 'version'), '[]') FROM (
            SELECT DISTINCT jsonb_build_object(
                'name', name_of(v.wiki_id, v.source_id), 'version', v.version, 'sha256', v.sha256,
                'encoding', CASE WHEN v.layout IS NULL THEN 'utf-8' ELSE v.layout ->> 'encoding' END,
                'retracted_at', v.retracted_at, 'erased_at', v.erased_at
            ) AS source
            FROM (SELECT DISTINCT wiki_id, source_id, version FROM cited) c, LATERAL (
                SELECT * FROM version_status v WHERE (v.wiki_id, v.source_id, v.version) = (c.wiki_id, c.source_id, c.version) LIMIT 1
            ) v
        ) sources
    )
)
