-- name: shaken
-- The citations of live pages that can be stale or retracted. Only these need their status derived.
shaken_versions AS (
    SELECT source_id, generate_series(1, current_version - (archived_at IS NULL)::integer) AS version
    FROM sources WHERE wiki_id = %(wiki)s AND (current_version > 1 OR archived_at IS NOT NULL)
    UNION
    SELECT v.* FROM retracted x,
    LATERAL (SELECT source_id, version FROM versions v WHERE (v.sha256, v.wiki_id) = (x.sha256, x.wiki_id) OFFSET 0) v
    WHERE x.wiki_id = %(wiki)s
), shaken AS MATERIALIZED (
    SELECT d.name, c.* FROM (
        SELECT c.* FROM shaken_versions v, LATERAL (
            SELECT wiki_id, document_id, revision, claim FROM citations c
            WHERE (c.source_id, c.wiki_id, c.version) = (v.source_id, %(wiki)s, v.version) OFFSET 0
        ) c
        UNION
        SELECT wiki_id, document_id, revision, claim FROM citations WHERE memory IS NOT NULL AND wiki_id + 0 = %(wiki)s
    ) c, LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (c.wiki_id, c.document_id) LIMIT 1) d
    WHERE d.kind = 'page' AND d.archived_at IS NULL AND d.current_revision = c.revision
)

-- name: statuses
-- Any other claim is as it landed: verified if it has citations, and no reason stands against it or them.
WITH
-- include: shaken
, landed AS (
    SELECT claims.count AS claims, proved.count AS verified
    FROM documents d
    LEFT JOIN (
        SELECT document_id, array_agg(claim) AS claims FROM shaken WHERE claim IS NOT NULL GROUP BY document_id
    ) s USING (document_id),
    LATERAL (
        SELECT count(*), array_agg(claim) FILTER (WHERE reason IS NOT NULL) AS doubted FROM claims c
        WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision)
          AND claim <> ALL (coalesce(s.claims, '{}'))
    ) claims,
    LATERAL (
        SELECT count(*) FROM (
            SELECT FROM citations c
            WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision)
              AND claim IS NOT NULL AND claim <> ALL (coalesce(s.claims || claims.doubted, '{}'))
            GROUP BY claim HAVING count(reason) = 0
        ) cited
    ) proved
    WHERE d.wiki_id = %(wiki)s AND d.kind = 'page' AND d.archived_at IS NULL
)
SELECT c.status, count(*) AS claims FROM shaken s, LATERAL (
    SELECT status FROM claim_status c
    WHERE (c.wiki_id, c.document_id, c.revision, c.claim) = (s.wiki_id, s.document_id, s.revision, s.claim) LIMIT 1
) c
GROUP BY c.status
UNION ALL
SELECT unnest(ARRAY['verified', 'unverified']), unnest(ARRAY[sum(verified), sum(claims - verified)])::bigint FROM landed

-- name: stale_pages
WITH
-- include: shaken
SELECT p.name AS slug, c.*, (
    SELECT title FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (p.wiki_id, p.document_id, p.revision)
)
FROM (SELECT DISTINCT name, wiki_id, document_id, revision FROM shaken WHERE name > %(after)s::text ORDER BY name OFFSET 0) p,
LATERAL (
    SELECT count(*) AS citations, array_agg(DISTINCT source_id::text) AS sources FROM citation_status c
    WHERE (c.wiki_id, c.document_id, c.revision) = (p.wiki_id, p.document_id, p.revision) AND status = 'stale'
) c
WHERE c.citations > 0
ORDER BY p.name
LIMIT %(limit)s

-- name: refusals
SELECT rules.rule, r.created_at::date AS day, count(*) AS writes
FROM refusals r,
LATERAL (SELECT DISTINCT f ->> 'rule' AS rule FROM jsonb_array_elements(findings) f WHERE f ->> 'severity' = 'error') rules
WHERE r.wiki_id = %(wiki)s AND r.created_at >= %(since)s::date
GROUP BY 1, 2
