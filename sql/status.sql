-- Status is derived here from live rows, and nowhere else. Replies, search and the audit views all read these.

-- Retractions that no reinstatement has undone.
CREATE OR REPLACE VIEW standing_retractions AS
SELECT r.*,
       -- Until a corrected text is issued, the retraction also covers each new version.
       r.covers_source AND NOT EXISTS (
           SELECT FROM versions v
           WHERE (v.wiki_id, v.source_id) = (r.wiki_id, r.source_id) AND v.version > r.version AND v.reissue
       ) AS covers_uploads
FROM retractions r
WHERE NOT EXISTS (SELECT FROM reinstatements i WHERE (i.wiki_id, i.retraction_id) = (r.wiki_id, r.retraction_id));

-- One row for each set of bytes that is retracted now, with the first retraction that covers it.
CREATE OR REPLACE VIEW retracted AS
SELECT DISTINCT ON (b.wiki_id, b.sha256)
       b.wiki_id, b.sha256, r.retraction_id, r.source_id AS retracted_source, r.reason AS retraction_reason,
       b.created_at AS retracted_at
FROM retracted_bytes b
JOIN standing_retractions r USING (wiki_id, retraction_id)
WHERE NOT b.late OR (
    SELECT true FROM versions v
    WHERE (v.wiki_id, v.source_id, v.sha256) = (r.wiki_id, r.source_id, b.sha256) AND v.version > r.version AND v.reissue
    LIMIT 1
) IS NULL
ORDER BY b.wiki_id, b.sha256, b.retraction_id;

-- A view can only gain columns at its end, so those of a table that has grown are named.
CREATE OR REPLACE VIEW version_status AS
SELECT v.wiki_id, v.source_id, v.version, v.bytes, v.sha256, v.git_blob_ids, v.text, v.length, v.layout, v.media_type, v.title,
       v.url, v.doi, v.captured_at, v.published_at, v.metadata, v.supersedes, v.reissue, v.author, v.created_at,
       s.current_version, s.archived_at, s.path,
       x.retraction_id, x.retracted_source, x.retraction_reason, x.retracted_at, v.erased_at
FROM versions v
JOIN sources s USING (wiki_id, source_id)
LEFT JOIN LATERAL (SELECT * FROM retracted x WHERE (x.wiki_id, x.sha256) = (v.wiki_id, v.sha256) LIMIT 1) x ON true;

CREATE OR REPLACE VIEW citation_status AS
SELECT c.*, sp.start_line, sp.end_line, sp.page, sp.quote,
       v.archived_at AS source_archived_at, v.retracted_source, v.retraction_reason, v.retracted_at,
       a.to_version, a.to_start, a.to_end, a.to_start_line, a.to_end_line, a.to_page,
       CASE
           WHEN v.retracted_at IS NOT NULL THEN 'retracted'
           WHEN v.archived_at IS NOT NULL OR c.memory IS NOT NULL THEN 'stale'
           WHEN c.span_start IS NOT NULL AND c.version <> v.current_version AND (
               a.to_version IS NULL
               OR EXISTS (
                   SELECT FROM version_status now
                   WHERE (now.wiki_id, now.source_id, now.version) = (c.wiki_id, c.source_id, v.current_version)
                     AND now.retracted_at IS NOT NULL
               )
           ) THEN 'stale'
           WHEN c.reason IS NOT NULL THEN 'unverified'
           ELSE 'verified'
       END AS status
FROM citations c
-- LIMIT 1 keeps each of these a look-up by key, however old the planner's statistics are.
CROSS JOIN LATERAL (
    SELECT v.current_version, v.archived_at, v.retracted_source, v.retraction_reason, v.retracted_at
    FROM version_status v
    WHERE (v.wiki_id, v.source_id, v.version) = (c.wiki_id, c.source_id, c.version) LIMIT 1
) v
LEFT JOIN LATERAL (
    SELECT * FROM spans sp
    WHERE (sp.wiki_id, sp.source_id, sp.version, sp.span_start, sp.span_end, sp.whole)
        = (c.wiki_id, c.source_id, c.version, c.span_start, c.span_end, c.whole) LIMIT 1
) sp ON true
LEFT JOIN LATERAL (
    SELECT * FROM anchors a
    WHERE (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole, a.to_version)
        = (c.wiki_id, c.source_id, c.version, c.span_start, c.span_end, c.whole, v.current_version) LIMIT 1
) a ON true;

CREATE OR REPLACE VIEW claim_status AS
SELECT cl.wiki_id, cl.document_id, cl.revision, cl.claim, cl.claim_id, cl.text, cl.heading, cl.line,
       cl.body_start, cl.body_end, cl.reason AS own_reason,
       CASE
           WHEN c.retracted THEN 'retracted'
           WHEN c.stale THEN 'stale'
           WHEN c.count = 0 OR coalesce(cl.reason, c.reason) IS NOT NULL THEN 'unverified'
           ELSE 'verified'
       END AS status,
       CASE
           WHEN c.retracted THEN 'source-retracted'
           WHEN c.stale THEN 'citation-stale'
           ELSE coalesce(cl.reason, c.reason, CASE WHEN c.count = 0 THEN 'claim-uncited' END)
       END AS reason
FROM claims cl
CROSS JOIN LATERAL (
    SELECT count(*), bool_or(status = 'retracted') AS retracted, bool_or(status = 'stale') AS stale,
           min(reason) AS reason
    FROM citation_status c
    WHERE (c.wiki_id, c.document_id, c.revision, c.claim) = (cl.wiki_id, cl.document_id, cl.revision, cl.claim)
) c;

CREATE OR REPLACE VIEW revision_status AS
SELECT r.wiki_id, r.document_id, r.revision, r.body, r.title, r.question, r.metadata, r.findings, r.author, r.began_at,
       r.created_at, w.name AS wiki, d.kind, d.name, d.archived_at,
       r.revision = d.current_revision AND d.archived_at IS NULL AS is_current
FROM revisions r
JOIN documents d USING (wiki_id, document_id)
JOIN wikis w USING (wiki_id);

-- A function, to carry the setting: where a few sources had most citations, statistics would have the table read whole.
CREATE OR REPLACE FUNCTION citations_of(wiki integer, source text, number integer) RETURNS SETOF citations
LANGUAGE sql STABLE ROWS 10 SECURITY DEFINER SET search_path = pincite, pg_temp SET enable_seqscan = off SET jit = off AS $$
    SELECT * FROM citations WHERE (source_id, wiki_id, version) = (source, wiki, number)
$$;

-- Every citation of something that is retracted now. It starts from the retractions, so its cost follows the result.
CREATE OR REPLACE VIEW retracted_citations AS
SELECT w.name AS wiki, r.kind, r.name, r.is_current, r.question, r.author, r.created_at, c.*, cl.claim_id,
       cl.text AS claim_text, x.sha256, x.retraction_id, x.retracted_source, x.retraction_reason, x.retracted_at
FROM retracted x
JOIN wikis w USING (wiki_id)
-- OFFSET 0 and LIMIT 1 keep each step a look-up by key, however old the planner's statistics are.
-- The wiki is compared afterwards, or the planner may take the primary key and read all the wiki's versions.
JOIN LATERAL (SELECT * FROM versions v WHERE v.sha256 = x.sha256 OFFSET 0) v ON v.wiki_id = x.wiki_id
CROSS JOIN citations_of(v.wiki_id, v.source_id, v.version) c
CROSS JOIN LATERAL (
    SELECT * FROM revision_status r
    WHERE (r.wiki_id, r.document_id, r.revision) = (c.wiki_id, c.document_id, c.revision) LIMIT 1
) r
LEFT JOIN LATERAL (
    SELECT * FROM claims cl
    WHERE (cl.wiki_id, cl.document_id, cl.revision, cl.claim) = (c.wiki_id, c.document_id, c.revision, c.claim) LIMIT 1
) cl ON true;
