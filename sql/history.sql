-- Status as it was at some moment: sql/status.sql again, from the rows that existed then.

CREATE OR REPLACE FUNCTION archived_then(wiki integer, kind text, name text, moment timestamptz) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT coalesce((
        SELECT event = kind || '-archived' FROM changes
        WHERE (wiki_id, subject) = (wiki, name) AND event IN (kind || '-archived', kind || '-restored') AND created_at <= moment
        ORDER BY change_id DESC LIMIT 1
    ), false)
$$;

CREATE OR REPLACE FUNCTION retracted_then(wiki integer, digest text, moment timestamptz) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT EXISTS (
        SELECT FROM retracted_bytes b
        JOIN retractions r USING (wiki_id, retraction_id)
        WHERE (b.wiki_id, b.sha256) = (wiki, digest) AND b.created_at <= moment
          AND NOT EXISTS (
              SELECT FROM reinstatements i WHERE (i.wiki_id, i.retraction_id) = (wiki, r.retraction_id) AND i.created_at <= moment
          )
          AND NOT (b.late AND EXISTS (
              SELECT FROM versions v
              WHERE (v.wiki_id, v.source_id, v.sha256) = (wiki, r.source_id, b.sha256)
                AND v.version > r.version AND v.reissue AND v.created_at <= moment
          ))
    )
$$;

CREATE OR REPLACE FUNCTION citations_then(wiki integer, document bigint, number integer, moment timestamptz)
RETURNS TABLE (
    citation integer, claim integer, reason text, status text, to_version integer, to_start integer, to_end integer,
    to_start_line integer, to_end_line integer, to_page integer
) LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT c.citation, c.claim, c.reason,
           CASE
               WHEN retracted_then(wiki, cited.sha256, moment) THEN 'retracted'
               WHEN archived_then(wiki, 'source', c.source_id, moment) OR c.memory IS NOT NULL THEN 'stale'
               WHEN c.span_start IS NOT NULL AND c.version < latest.version
                    AND (a.to_version IS NULL OR retracted_then(wiki, latest.sha256, moment)) THEN 'stale'
               WHEN c.reason IS NOT NULL THEN 'unverified'
               ELSE 'verified'
           END,
           a.to_version, a.to_start, a.to_end, a.to_start_line, a.to_end_line, a.to_page
    FROM citations c
    JOIN versions cited USING (wiki_id, source_id, version)
    LEFT JOIN LATERAL (
        SELECT version, sha256 FROM versions v
        WHERE (v.wiki_id, v.source_id) = (wiki, c.source_id) AND v.created_at <= moment ORDER BY version DESC LIMIT 1
    ) latest ON true
    LEFT JOIN anchors a
      ON (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole, a.to_version)
       = (wiki, c.source_id, c.version, c.span_start, c.span_end, c.whole, latest.version)
    WHERE (c.wiki_id, c.document_id, c.revision) = (wiki, document, number)
$$;

CREATE OR REPLACE FUNCTION claims_then(wiki integer, document bigint, number integer, moment timestamptz)
RETURNS TABLE (claim integer, claim_id text, text text, line integer, status text, reason text)
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT cl.claim, cl.claim_id, cl.text, cl.line,
           CASE
               WHEN c.retracted THEN 'retracted'
               WHEN c.stale THEN 'stale'
               WHEN c.claim IS NULL OR coalesce(cl.reason, c.reason) IS NOT NULL THEN 'unverified'
               ELSE 'verified'
           END,
           CASE
               WHEN c.retracted THEN 'source-retracted'
               WHEN c.stale THEN 'citation-stale'
               ELSE coalesce(cl.reason, c.reason, CASE WHEN c.claim IS NULL THEN 'claim-uncited' END)
           END
    FROM claims cl
    LEFT JOIN (
        SELECT claim, bool_or(status = 'retracted') AS retracted, bool_or(status = 'stale') AS stale, min(reason) AS reason
        FROM citations_then(wiki, document, number, moment) GROUP BY claim
    ) c USING (claim)
    WHERE (cl.wiki_id, cl.document_id, cl.revision) = (wiki, document, number)
$$;

CREATE OR REPLACE FUNCTION audit.claims_as_of(moment timestamptz) RETURNS SETOF audit.claims
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
    SELECT r.wiki, r.kind, r.name::text, r.revision, true, c.claim_id, c.text, c.status, c.reason, r.author, r.created_at,
           c.claim, c.line
    FROM (
        SELECT DISTINCT ON (wiki_id, document_id) wiki_id, document_id, wiki, kind, name, revision, author, created_at
        FROM revision_status WHERE created_at <= moment ORDER BY wiki_id, document_id, revision DESC
    ) r,
    claims_then(r.wiki_id, r.document_id, r.revision, moment) c
    WHERE NOT archived_then(r.wiki_id, r.kind, r.name, moment)
$$;

COMMENT ON FUNCTION audit.claims_as_of IS
    'The claims of each page and answer that was live at that moment, with the status that they had then.';
